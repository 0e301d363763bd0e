# Sets up CUDA. Where it cannot be built, says why and turns RFISCOPE_CUDA off for this build.

# Machine code for desktop cards from the GTX 16 and RTX 20 series on, and for the A100 and H100.
# For other new cards the driver compiles the PTX of 9.0. ./run builds only for the machine's own.
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90 120-real CACHE STRING "")
else()
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "")
endif()
if(NOT RFISCOPE_CUDA OR CMAKE_CUDA_ARCHITECTURES STREQUAL "")
  set(RFISCOPE_CUDA OFF)
  return()
endif()

# Sets `obstacle` to what keeps nvcc from compiling our code, if anything does.
function(try_nvcc)
  if(NOT CMAKE_CUDA_COMPILER)
    set(obstacle "There is no nvcc")
    return(PROPAGATE obstacle)
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
  if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12)
    set(obstacle "${CMAKE_CUDA_COMPILER} is of CUDA ${CMAKE_MATCH_1}, and rfiscope needs CUDA 12 or later")
    return(PROPAGATE obstacle)
  endif()
  # Each nvcc refuses compilers and C libraries that are newer than itself.
  set(trial ${PROJECT_BINARY_DIR}/CMakeFiles/trial.cu)
  file(WRITE ${trial} "#include <cufft.h>\n")
  execute_process(
    COMMAND ${CMAKE_CUDA_COMPILER} -ccbin ${CMAKE_CUDA_HOST_COMPILER} -std=c++20 -c ${trial} -o ${trial}.o
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE errors)
  if(failed)
    string(REGEX MATCH "(error|fatal)[^\n]*" first_error "${errors}")
    set(obstacle "${CMAKE_CUDA_COMPILER} does not work here (${first_error})")
  endif()
  return(PROPAGATE obstacle)
endfunction()

# Keeps the architectures that nvcc knows. A card that is newer than nvcc gets PTX.
function(keep_known_architectures)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(SORT known COMPARE NATURAL)
  list(GET known -1 newest)
  set(kept)
  foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
    string(REGEX MATCH "^[0-9]+" number ${architecture})
    if(number AND number LESS 70)  # The kernels' __grid_constant__ parameters need 7.0.
      set(obstacle "A card of compute capability ${number} is too old for rfiscope")
    elseif(NOT number OR number IN_LIST known)  # CMake also takes words, such as "native".
      list(APPEND kept ${architecture})
    elseif(number GREATER newest)
      message(NOTICE "This nvcc is older than compute capability ${number}, so such a card gets PTX.")
      list(APPEND kept ${newest}-virtual)
    else()
      set(obstacle "This nvcc cannot build for compute capability ${number}")
    endif()
  endforeach()
  if(kept AND obstacle)
    message(NOTICE "${obstacle}, so it is left out.")
    set(obstacle "")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${kept})
  return(PROPAGATE CMAKE_CUDA_ARCHITECTURES obstacle)
endfunction()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER $ENV{CUDAHOSTCXX})
elseif(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
try_nvcc()
if(NOT obstacle)
  keep_known_architectures()
endif()
if(obstacle)
  if(RFISCOPE_REQUIRE_CUDA)
    message(FATAL_ERROR "${obstacle}.")
  endif()
  message(NOTICE "${obstacle}, so only the CPU back end is built.")
  set(RFISCOPE_CUDA OFF)
  unset(CMAKE_CUDA_COMPILER CACHE)  # The next configuration looks again.
  return()
endif()

set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake learnt this only in 3.25.2.
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
find_package(CUDAToolkit 12 REQUIRED)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xfatbin=-compress-all>")

# cuFFT is loaded at its first use, and is seldom where the loader looks.
cmake_path(GET CUDA_cufft_LIBRARY PARENT_PATH cufft_directory)
list(APPEND CMAKE_BUILD_RPATH ${cufft_directory})
list(APPEND CMAKE_INSTALL_RPATH ${cufft_directory})
