# Snakemake reads this by itself. A job that a kill cut short runs again without being asked.
rerun-incomplete: true
