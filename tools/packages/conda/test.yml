# The conda-forge packages that the tests need besides.
channels:
  - conda-forge
dependencies:
  - bash-completion
  - mesalib
  - openmpi >=4
  - time
  - xorg-xvfb-server
