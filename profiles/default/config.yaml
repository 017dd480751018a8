# Snakemake reads this by itself. A job that a kill cut short runs again without being asked.
rerun-incomplete: true
# Jobs are alike, so the default solver would only cost time, after each of them.
scheduler: greedy
# A rule's `run:` only waits for a forked job, so it needs no second Snakemake.
force-use-threads: true
