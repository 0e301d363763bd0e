# The conda package: the window, the command and the Python module, with or without CUDA.
# A conda-forge feedstock replaces the source's path by a release's url and sha256.
schema_version: 1

context:
  version: 0.2.0
  build_number: 0
  has_cuda: ${{ cuda_compiler_version != "None" }}
  variant: ${{ "cuda" ~ (cuda_compiler_version | split("."))[0] if has_cuda else "cpu" }}

package:
  name: rfiscope
  version: ${{ version }}

source:
  path: ../..

build:
  # The solver prefers the higher number, and so takes CUDA wherever there is a driver.
  number: ${{ build_number + (100 if has_cuda else 0) }}
  string: ${{ variant }}_h${{ hash }}_${{ build_number }}
  skip: not linux
  python:
    version_independent: true
    entry_points:
      - rfiscope = _rfiscope_command:main
  script:
    - export CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT CMAKE_GENERATOR=Ninja
    - unset CUDAARCHS # nvcc's activation sets it to every architecture.
    - >-
      python -m pip install . --verbose --no-deps --no-build-isolation
      -C cmake.define.RFISCOPE_GUI=ON
      -C cmake.define.${{ "RFISCOPE_REQUIRE_CUDA=ON" if has_cuda else "RFISCOPE_CUDA=OFF" }}
    - patchelf --force-rpath --set-rpath '$ORIGIN/../../..' "$SP_DIR"/rfiscope/*.so
    - patchelf --force-rpath --set-rpath '$ORIGIN/../../../..' "$SP_DIR"/rfiscope/bin/*
  dynamic_linking:
    # In a package for all Pythons, rattler-build would reckon these paths from the wrong directory.
    binary_relocation: false

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - if: has_cuda
      then: ${{ compiler("cuda") }}
    - cmake >=3.25
    - ninja
    - patchelf
    - pkg-config
  host:
    - python
    - pip
    - scikit-build-core >=0.10
    - casacore * nompi*
    - cfitsio
    - cli11
    - fftw * nompi*
    - fmt
    - hdf5 * nompi*
    - libdeflate
    - libgl-devel
    - liblzf
    - libopengl-devel
    - libzip
    - nlohmann_json
    - qt6-main
    - xsimd
    - yaml-cpp
    - zlib
    - if: has_cuda
      then:
        - cuda-version ${{ cuda_compiler_version }}.*
        - cuda-cudart-dev
        - cuda-cudart-static
        - libcufft-dev
  run:
    - python >=3.11
    - numpy >=1.26
    - font-ttf-dejavu
    - hdf5-external-filter-plugins-bitshuffle
    - if: has_cuda
      then: __cuda >=${{ (cuda_compiler_version | split("."))[0] }}
  ignore_run_exports:
    by_name:
      - cuda-cudart # It is linked statically.
      - python_abi # The module keeps to Python's stable ABI.

tests:
  - python:
      imports: [rfiscope]
      pip_check: true
  - script: python tools/packaging/try_installed.py --window --variant ${{ variant }}
    files:
      source: [tools/packaging/try_installed.py]
    requirements:
      run: [h5py, python-casacore]

about:
  summary: Workbench for the preprocessing of networks that find radio-frequency interference
  description: |
    rfiscope opens radio telescopes' visibility files, shows their preprocessing as it is tuned, and
    exports pipelines, patches for training, and flags. Its source is under the MIT licence. It
    links FFTW and, through casacore, GSL, so the GPL version 3 governs the programs as a whole.
  license: MIT
  license_file: LICENSE
