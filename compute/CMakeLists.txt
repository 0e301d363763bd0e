find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(xsimd REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(packing REQUIRED IMPORTED_TARGET libdeflate libzip zlib)
pkg_check_modules(cfitsio REQUIRED IMPORTED_TARGET cfitsio)
find_library(CASA_CASA casa_casa REQUIRED)
find_library(CASA_TABLES casa_tables REQUIRED)
find_path(CASA_INCLUDE casacore/tables/Tables/Table.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cuda/[^/]*$|/row_kernels.cpp$|/ms/table.cpp$")
add_library(rfiscope_compute STATIC ${sources} ${PROJECT_BINARY_DIR}/resources.cpp)
target_include_directories(rfiscope_compute PUBLIC .)
target_link_libraries(rfiscope_compute
  PUBLIC fmt::fmt HDF5::HDF5
  PRIVATE OpenMP::OpenMP_CXX PkgConfig::cfitsio PkgConfig::fftw PkgConfig::lzf yaml-cpp
          PkgConfig::packing nlohmann_json::nlohmann_json
          ${CASA_TABLES} ${CASA_CASA})
# Neither changes a result; both let comparisons and square roots be vectorised.
set(vector_maths -fno-math-errno -fno-trapping-math)
# Without contraction, elastic fields have the same bits as on the GPU.
target_compile_options(rfiscope_compute
  PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${vector_maths};-ffp-contract=off>")

# Optimising the JSON library takes long and gains nothing.
set_source_files_properties(io/dataset/header.cpp PROPERTIES COMPILE_OPTIONS -O1)

# casacore 3.5's headers do not compile as C++20.
add_library(rfiscope_casacore OBJECT io/formats/ms/table.cpp)
set_target_properties(rfiscope_casacore PROPERTIES CXX_STANDARD 17)
target_include_directories(rfiscope_casacore PRIVATE . ${CASA_INCLUDE})
target_link_libraries(rfiscope_casacore PRIVATE fmt::fmt)
target_sources(rfiscope_compute PRIVATE $<TARGET_OBJECTS:rfiscope_casacore>)

# The CPU's inner loops, once for each instruction set. The best is chosen at run time.
function(add_row_kernels name)
  add_library(rfiscope_${name} OBJECT cpu/row_kernels.cpp)
  target_include_directories(rfiscope_${name} PRIVATE .)
  target_link_libraries(rfiscope_${name} PRIVATE xsimd)
  target_compile_definitions(rfiscope_${name} PRIVATE RFISCOPE_KERNELS=k${name}Kernels)
  target_compile_options(rfiscope_${name} PRIVATE -O3 -fopenmp-simd ${vector_maths} ${ARGN})
  target_sources(rfiscope_compute PRIVATE $<TARGET_OBJECTS:rfiscope_${name}>)
endfunction()
add_row_kernels(Baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # GCC 12's own vector headers trip these warnings.
  set(quiet $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized> -Wno-uninitialized)
  add_row_kernels(Avx2 -march=x86-64-v3 ${quiet})
  add_row_kernels(Avx512 -march=x86-64-v4 ${quiet})
endif()

if(RFISCOPE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu cuda/*.cpp)
  list(FILTER cuda_sources EXCLUDE REGEX "/no_cuda.cpp$")
  target_sources(rfiscope_compute PRIVATE ${cuda_sources})
  target_link_libraries(rfiscope_compute PUBLIC CUDA::cudart_static PRIVATE CUDA::cufft)
else()
  target_sources(rfiscope_compute PRIVATE cuda/no_cuda.cpp)
endif()

if(RFISCOPE_FUZZ)
  # Only what parses guides the fuzzer; tracing the pixel loops would only slow it.
  list(FILTER sources INCLUDE REGEX
    "/config/|/core/(text|utc)|/io/(array|dataset|formats|selection)/|/engine/split")
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
