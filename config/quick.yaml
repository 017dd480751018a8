# Every rule and target at a small size: it shows that the workflow runs, not what is true.
run: quick
