# Snakemake reads this by itself. A job that a kill cut short runs again without being asked.
rerun-incomplete: true
# Jobs are alike, so the default solver would only cost time, after each of them.
scheduler: greedy
