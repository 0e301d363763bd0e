# The conda-forge packages to build and run rfiscope. ./run installs them into build/conda.
channels:
  - conda-forge
dependencies:
  # CUDA 12 accepts GCC up to 14. The sysroot makes programs that run on Rocky Linux 8 and later.
  - gxx >=13,<15
  - binutils
  - sysroot_linux-64 >=2.28,<2.29
  - cmake >=3.25
  - ninja
  - pkg-config
  - python >=3.11
  - pip
  # conda-forge's HDF5 is thread-safe, and its casacore includes Dysco.
  - hdf5 >=1.14 nompi*
  - hdf5-external-filter-plugins-bitshuffle
  - casacore >=3.5 nompi*
  - cfitsio >=4
  - liblzf
  - libdeflate
  - libzip
  - zlib
  - fftw >=3.3 nompi*
  - fmt >=9
  - cli11 >=2.1
  - nlohmann_json >=3.11
  - xsimd >=10
  - yaml-cpp >=0.7
  - qt6-main >=6.4,<7
  - libgl-devel
  - libopengl-devel
  - font-ttf-dejavu
