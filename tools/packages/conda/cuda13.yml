# CUDA 13, whose programs run with NVIDIA's driver 580 and later.
channels:
  - conda-forge
dependencies:
  - cuda-version >=13,<13.1
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - libcufft-dev
