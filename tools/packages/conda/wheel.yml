# The conda-forge packages that building the wheel needs besides.
channels:
  - conda-forge
dependencies:
  - auditwheel >=6.4
  - patchelf >=0.18
  - scikit-build-core >=0.10
  - wheel
  # GSL links a BLAS that rfiscope never calls, and this is the smallest.
  - libblas * *netlib
