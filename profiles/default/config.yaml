# Snakemake reads this by itself. A job that a kill cut short runs again without being asked.
rerun-incomplete: true
# Jobs are alike, so the default solver would only cost time, after each of them.
scheduler: greedy
# Without `code`, which goes by a script's time. Each rule has a digest of its code in `params`.
rerun-triggers: [mtime, params, input, software-env]
