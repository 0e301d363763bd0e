find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
set(CMAKE_AUTOMOC ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
add_precompiled(rfiscope_precompiled_tests precompiled_tests.h rfiscope_options Qt6::Test)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(rfiscope_test_support STATIC ${support_sources})
target_include_directories(rfiscope_test_support PUBLIC .)
target_compile_definitions(rfiscope_test_support PRIVATE
  RFISCOPE_SOURCE_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
if(RFISCOPE_CUDA)
  target_compile_definitions(rfiscope_test_support PRIVATE RFISCOPE_CUDA)
endif()
target_link_libraries(rfiscope_test_support PUBLIC rfiscope_compute Qt6::Test)
compile_quickly(rfiscope_test_support rfiscope_precompiled_tests)

# The list of stages with flag_loud added. Whatever links it gets that list in place of the product's.
add_library(rfiscope_extra_stage OBJECT extra_stage/flag_loud.cpp ../compute/stages/list.cpp)
target_include_directories(rfiscope_extra_stage BEFORE PRIVATE extra_stage)
target_link_libraries(rfiscope_extra_stage PUBLIC rfiscope_compute)
add_executable(rfiscope-extra-stage)
target_link_libraries(rfiscope-extra-stage PRIVATE rfiscope_commands rfiscope_extra_stage)
if(TARGET rfiscope_python)
  add_python_package(rfiscope_python_extra_stage ${PROJECT_BINARY_DIR}/python-extra-stage)
  target_link_libraries(rfiscope_python_extra_stage PRIVATE rfiscope_extra_stage)
endif()

set(patience_s 600)
if(RFISCOPE_GPU_CHECK)
  set(patience_s 7200)
  find_program(COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR} REQUIRED)
  set(checker ${COMPUTE_SANITIZER} --tool ${RFISCOPE_GPU_CHECK} --error-exitcode 1
    --target-processes application-only)
endif()
# Qt Test's time limit is half of CTest's, because only Qt Test names the test function that hangs.
math(EXPR function_patience_ms "${patience_s} * 1000 / 2")

# add_suites(DEVICES cpu cuda [UNDER wrapper...] PROGRAM target SUITES name...)
function(add_suites)
  cmake_parse_arguments(ARG "" PROGRAM "DEVICES;UNDER;SUITES" ${ARGN})
  foreach(device IN LISTS ARG_DEVICES)
    foreach(suite IN LISTS ARG_SUITES)
      add_test(NAME ${suite}.${device}
        COMMAND ${ARG_UNDER} ${checker} $<TARGET_FILE:${ARG_PROGRAM}> ${suite} -silent)
      set_tests_properties(${suite}.${device} PROPERTIES
        ENVIRONMENT "RFISCOPE_TEST_DEVICE=${device};QTEST_FUNCTION_TIMEOUT=${function_patience_ms}"
        SKIP_RETURN_CODE 77 TIMEOUT ${patience_s})
    endforeach()
  endforeach()
endfunction()

file(GLOB compute_sources CONFIGURE_DEPENDS unit/*.cpp reference/*.cpp)
add_executable(compute-tests compute_tests.cpp ${compute_sources})
target_link_libraries(compute-tests PRIVATE rfiscope_test_support rfiscope_extra_stage PkgConfig::lzf)
compile_quickly(compute-tests rfiscope_precompiled_tests)
add_suites(DEVICES cpu PROGRAM compute-tests SUITES config reading threads)
add_suites(DEVICES cpu cuda PROGRAM compute-tests
  SUITES transforms operations stages deform resample fft flagging fusion agreement preview measure
    residuals survey tiles fast_paths)

if(RFISCOPE_GUI)
  add_library(rfiscope_monkey OBJECT monkey/monkey.cpp)
  target_include_directories(rfiscope_monkey PUBLIC .)
  target_link_libraries(rfiscope_monkey PUBLIC rfiscope_gui Qt6::Test)
  compile_quickly(rfiscope_monkey rfiscope_precompiled_qt)

  file(GLOB window_sources CONFIGURE_DEPENDS gui/*.cpp)
  add_executable(window-tests ${window_sources})
  target_link_libraries(window-tests PRIVATE rfiscope_test_support rfiscope_extra_stage rfiscope_monkey)
  compile_quickly(window-tests rfiscope_precompiled_qt)
  add_dependencies(window-tests rfiscope rfiscope-gui)  # It runs the commands that the window copies.
  set(display ${CMAKE_CURRENT_SOURCE_DIR}/support/with_display)
  add_suites(DEVICES cpu cuda PROGRAM window-tests UNDER ${display}
    SUITES view layout panel handles labels files input tuning inspection array session habits datasets
      faults)
  if(NOT RFISCOPE_SANITIZE)  # Python cannot load a sanitized module without help.
    add_suites(DEVICES cpu cuda PROGRAM window-tests UNDER ${display} SUITES network)
  endif()
  # Xvfb's OpenGL runs on the CPU, so the suites above paint their panes without it.
  add_test(NAME view.opengl COMMAND ${display} $<TARGET_FILE:window-tests> view -silent)
  set_tests_properties(view.opengl PROPERTIES ENVIRONMENT RFISCOPE_DISPLAY=upload TIMEOUT ${patience_s})
  if(NOT RFISCOPE_GPU_CHECK)
    add_suites(DEVICES cuda PROGRAM window-tests UNDER ${display} SUITES wrecked_gpu)
    set_tests_properties(wrecked_gpu.cuda PROPERTIES RUN_SERIAL ON)
  endif()

  file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
  add_executable(rfiscope-bench ${bench_sources})
  target_link_libraries(rfiscope-bench PRIVATE rfiscope_monkey)
  compile_quickly(rfiscope-bench rfiscope_precompiled_qt)
endif()

# Every build compiles the fuzzer's targets, so that they keep up with the parsers.
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
add_library(rfiscope_fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(rfiscope_fuzz_targets PUBLIC rfiscope_compute PkgConfig::lzf PkgConfig::zip)
if(RFISCOPE_FUZZ)
  add_executable(rfiscope-fuzz)
  target_link_libraries(rfiscope-fuzz PRIVATE rfiscope_fuzz_targets)
  target_link_options(rfiscope-fuzz PRIVATE -fsanitize=fuzzer)
  foreach(target pipeline selection sigproc npy npz fits calfits lzf pt edits bands)
    set(corpus ${PROJECT_BINARY_DIR}/corpus/${target})
    file(MAKE_DIRECTORY ${corpus})
    set(command rfiscope-fuzz ${corpus} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/${target}
      -artifact_prefix=${corpus}- -timeout=10 -malloc_limit_mb=1000 -verbosity=0 -print_final_stats=1)
    add_test(NAME seeds.${target} COMMAND ${command} -runs=0)
    add_test(NAME fuzz.${target} COMMAND ${command} -max_total_time=600)
    set_tests_properties(seeds.${target} fuzz.${target} PROPERTIES
      ENVIRONMENT "RFISCOPE_FUZZ_TARGET=${target};OMP_NUM_THREADS=1")
  endforeach()
endif()

# In the usual build, ./run starts pytest itself.
if(RFISCOPE_SANITIZE)
  function(add_pytest name environment)
    add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/python -m pytest -q -rs -p no:cacheprovider
        -o "pythonpath=tests/support '${PROJECT_BINARY_DIR}/python'" -m "not unsanitized" ${ARGN})
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "RFISCOPE_PROGRAM=$<TARGET_FILE:rfiscope>;${environment}")
  endfunction()
  add_pytest(commands "" tests/cli)
  add_pytest(formats "" tests/formats)
  if(TARGET rfiscope_python)
    # Python frees little at its exit.
    add_pytest(module "LD_PRELOAD=${sanitizer_runtime};ASAN_OPTIONS=detect_leaks=0" tests/python)
  endif()
endif()
