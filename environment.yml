name: whybox
channels:
  - conda-forge
dependencies:
  - python=3.11
  - make
  - pip
  - pip:  # Snakemake is not on conda-forge, and one lock file keeps both routes the same
      - -r requirements.lock
      - -e .
      - dice-ml==0.12
      - raiutils==0.4.2
      - ./workflow/envs/xgboost ; sys_platform != 'darwin'
