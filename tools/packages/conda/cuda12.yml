# CUDA 12, whose programs run with NVIDIA's driver 525 and later. 12.8 added compute capability 12.0.
channels:
  - conda-forge
dependencies:
  - cuda-version >=12.8,<13
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - libcufft-dev
