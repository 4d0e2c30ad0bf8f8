# conda env create -f envs/environment.yaml
name: deepxplore
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.lock
