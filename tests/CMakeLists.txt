find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Qt6 REQUIRED COMPONENTS Test)
set(CMAKE_AUTOMOC ON)
add_compile_options(-O1)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(rfiscope_test_support STATIC ${support_sources})
target_include_directories(rfiscope_test_support PUBLIC .)
target_compile_definitions(rfiscope_test_support PRIVATE
  RFISCOPE_SOURCE_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(rfiscope_test_support PUBLIC rfiscope_compute Qt6::Test)

# add_suites(DEVICES cpu cuda COMMAND program SUITES name...)
function(add_suites)
  cmake_parse_arguments(ARG "" "" "DEVICES;COMMAND;SUITES" ${ARGN})
  foreach(device IN LISTS ARG_DEVICES)
    foreach(suite IN LISTS ARG_SUITES)
      add_test(NAME ${suite}.${device} COMMAND ${ARG_COMMAND} ${suite} -silent)
      set_tests_properties(${suite}.${device} PROPERTIES
        ENVIRONMENT RFISCOPE_TEST_DEVICE=${device} SKIP_RETURN_CODE 77 TIMEOUT 600)
    endforeach()
  endforeach()
endfunction()

file(GLOB compute_sources CONFIGURE_DEPENDS unit/*.cpp reference/*.cpp)
add_executable(compute-tests compute_tests.cpp ${compute_sources})
target_link_libraries(compute-tests PRIVATE rfiscope_test_support OpenMP::OpenMP_CXX)
add_suites(DEVICES cpu COMMAND compute-tests SUITES config survey)
add_suites(DEVICES cpu cuda COMMAND compute-tests
  SUITES transforms operations stages deform resample fft flagging fusion preview measure)

if(RFISCOPE_GUI)
  add_library(rfiscope_monkey OBJECT monkey/monkey.cpp)
  target_include_directories(rfiscope_monkey PUBLIC .)
  target_link_libraries(rfiscope_monkey PUBLIC rfiscope_gui Qt6::Test)

  file(GLOB window_sources CONFIGURE_DEPENDS gui/*.cpp)
  add_executable(window-tests ${window_sources})
  target_link_libraries(window-tests PRIVATE rfiscope_test_support rfiscope_monkey)
  add_dependencies(window-tests rfiscope rfiscope-gui)  # It runs the commands that the window copies.
  add_suites(DEVICES cpu cuda
    COMMAND xvfb-run --auto-servernum "--server-args=-screen 0 1920x1080x24" $<TARGET_FILE:window-tests>
    SUITES view panel handles labels files input tuning inspection habits datasets)

  file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
  add_executable(rfiscope-bench ${bench_sources})
  target_link_libraries(rfiscope-bench PRIVATE rfiscope_monkey)
endif()
