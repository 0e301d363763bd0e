find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(xsimd REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cuda/[^/]*$|/row_kernels.cpp$")
add_library(rfiscope_compute STATIC ${sources} ${PROJECT_BINARY_DIR}/resources.cpp)
target_include_directories(rfiscope_compute PUBLIC .)
target_link_libraries(rfiscope_compute
  PUBLIC fmt::fmt HDF5::HDF5
  PRIVATE OpenMP::OpenMP_CXX PkgConfig::lzf yaml-cpp)
# Neither changes a result; both let comparisons and square roots be vectorised.
set(vector_maths -fno-math-errno -fno-trapping-math)
target_compile_options(rfiscope_compute PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${vector_maths}>")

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
  set(quiet -Wno-maybe-uninitialized -Wno-uninitialized)
  add_row_kernels(Avx2 -march=x86-64-v3 ${quiet})
  add_row_kernels(Avx512 -march=x86-64-v4 ${quiet})
endif()

if(RFISCOPE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu cuda/*.cpp)
  list(FILTER cuda_sources EXCLUDE REGEX "/no_cuda.cpp$")
  target_sources(rfiscope_compute PRIVATE ${cuda_sources})
  target_link_libraries(rfiscope_compute PUBLIC CUDA::cudart_static)
else()
  target_sources(rfiscope_compute PRIVATE cuda/no_cuda.cpp)
endif()
