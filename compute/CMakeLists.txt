find_package(fmt REQUIRED)
set(HDF5_NO_FIND_PACKAGE_CONFIG_FILE ON)  # So that every HDF5 gives the same target.
find_package(HDF5 REQUIRED COMPONENTS C)
# Every later HDF5 offers the functions of 1.10. This also replaces the definitions with which HDF5
# itself was built, which would not suit our precompiled headers.
set_target_properties(HDF5::HDF5 PROPERTIES INTERFACE_COMPILE_DEFINITIONS H5_USE_110_API)
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
check_symbol_exists(H5_HAVE_THREADSAFE H5pubconf.h HDF5_IS_THREAD_SAFE)
if(NOT HDF5_IS_THREAD_SAFE)
  message(FATAL_ERROR "rfiscope needs a thread-safe HDF5, such as Debian's or conda-forge's.")
endif()
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(xsimd REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3f)
# The code looks FFTW's functions up at run time, so the linker must be told that it is needed.
set_target_properties(PkgConfig::fftw PROPERTIES
  INTERFACE_LINK_LIBRARIES "$<LINK_LIBRARY:always,${fftw_LINK_LIBRARIES}>")
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(packing REQUIRED IMPORTED_TARGET libdeflate libzip zlib)
pkg_check_modules(cfitsio REQUIRED IMPORTED_TARGET cfitsio)
find_library(CASA_CASA casa_casa REQUIRED)
find_library(CASA_TABLES casa_tables REQUIRED)
find_path(CASA_INCLUDE casacore/tables/Tables/Table.h REQUIRED)

# Neither option changes a result; both let comparisons and square roots be vectorised.
set(vector_maths -fno-math-errno -fno-trapping-math)

# What all the code is compiled with, since a precompiled header needs the same options throughout.
# Without contraction, elastic fields have the same bits as on the GPU.
add_library(rfiscope_options INTERFACE)
target_include_directories(rfiscope_options INTERFACE .)
target_link_libraries(rfiscope_options INTERFACE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(rfiscope_options
  INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${vector_maths};-fopenmp-simd;-ffp-contract=off;-fPIC>")
add_precompiled(rfiscope_precompiled precompiled.h rfiscope_options)

# add_layer(DIRECTORY [LIBRARIES...]) makes the library rfiscope_DIRECTORY, which may use only the
# layers before it.
set(lower_layer rfiscope_options)
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/compute/(cuda/.*|cpu/row_kernels.cpp|formats/ms/table.cpp)$")
  add_library(rfiscope_${name} STATIC ${sources})
  target_link_libraries(rfiscope_${name} PUBLIC ${lower_layer} ${ARGN})
  if(name STREQUAL cpu)
    target_compile_options(rfiscope_cpu PRIVATE $<$<CONFIG:Release>:-O3>)
    # A job's options must be tested outside its loop, or the loop is not vectorised.
    target_compile_options(rfiscope_cpu PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=max-unswitch-insns=200>)
    compile_quickly(rfiscope_cpu)  # A precompiled header suits only one level of optimisation.
  elseif(sources)
    compile_quickly(rfiscope_${name} rfiscope_precompiled)
  endif()
  set(lower_layer rfiscope_${name} PARENT_SCOPE)
endfunction()

add_layer(core PRIVATE nlohmann_json::nlohmann_json)
# yaml-cpp has renamed its target in version 0.8.
add_layer(storage HDF5::HDF5 $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>
  PRIVATE PkgConfig::lzf PkgConfig::packing)
add_layer(catalogue)
add_layer(formats PRIVATE PkgConfig::cfitsio PkgConfig::packing ${CASA_TABLES} ${CASA_CASA})
add_layer(observation)
add_layer(flags)
add_layer(dataset PRIVATE PkgConfig::packing nlohmann_json::nlohmann_json)
add_layer(primitives)
add_layer(cpu PRIVATE PkgConfig::fftw)
add_layer(cuda)
add_layer(fusion)
add_layer(residuals)
add_layer(stages)
add_layer(config)
add_layer(engine)
add_layer(analysis)
add_layer(network PRIVATE nlohmann_json::nlohmann_json)
add_layer(workflows)
add_layer(preview)
add_library(rfiscope_compute ALIAS ${lower_layer})

target_sources(rfiscope_core PRIVATE ${PROJECT_BINARY_DIR}/resources.cpp)
# The tests link their own list of stages in place of this one.
set_source_files_properties(stages/list.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# casacore 3.5's headers do not compile as C++20.
add_library(rfiscope_casacore OBJECT formats/ms/table.cpp)
set_target_properties(rfiscope_casacore PROPERTIES CXX_STANDARD 17)
target_include_directories(rfiscope_casacore PRIVATE . ${CASA_INCLUDE})
target_link_libraries(rfiscope_casacore PRIVATE fmt::fmt)
target_sources(rfiscope_formats PRIVATE $<TARGET_OBJECTS:rfiscope_casacore>)

# The CPU's inner loops, once for each instruction set. The best is chosen at run time.
function(add_row_kernels name)
  add_library(rfiscope_${name} OBJECT cpu/row_kernels.cpp)
  target_include_directories(rfiscope_${name} PRIVATE .)
  target_link_libraries(rfiscope_${name} PRIVATE xsimd)
  target_compile_definitions(rfiscope_${name} PRIVATE RFISCOPE_KERNELS=k${name}Kernels)
  target_compile_options(rfiscope_${name} PRIVATE -O3 -fopenmp-simd ${vector_maths} ${ARGN})
  target_sources(rfiscope_cpu PRIVATE $<TARGET_OBJECTS:rfiscope_${name}>)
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
  join_cuda_sources(cuda_sources "/(channels|warped_channels|quantile|sumthreshold|warp).cu$")
  target_sources(rfiscope_cuda PRIVATE ${cuda_sources})
  # Only what calls CUDA itself sees its headers, so that adding CUDA to a build recompiles little.
  target_link_libraries(rfiscope_cuda PRIVATE CUDA::cudart_static)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set_source_files_properties(cuda/gpus.cpp PROPERTIES
    COMPILE_DEFINITIONS "RFISCOPE_CUDA_ARCHITECTURES=\"${architectures}\"")
else()
  target_sources(rfiscope_cuda PRIVATE cuda/no_cuda.cpp)
endif()

if(RFISCOPE_FUZZ)
  # Only what parses guides the fuzzer; tracing the pixel loops would only slow it.
  foreach(layer core storage formats observation flags dataset config)
    target_compile_options(rfiscope_${layer} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
