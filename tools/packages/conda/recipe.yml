# What builds the conda package from tools/packaging/recipe.yaml.
channels:
  - conda-forge
dependencies:
  - rattler-build >=0.58
