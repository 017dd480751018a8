# For `--software-deployment-method conda`, in a checkout. Without it, jobs run in the environment
# that is active. Snakemake copies this file to .snakemake/conda/, where the paths start.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r ../../requirements.lock
      - -e ../..
      - dice-ml==0.12
      - raiutils==0.4.2
      - ../../workflow/envs/xgboost ; sys_platform != 'darwin'
