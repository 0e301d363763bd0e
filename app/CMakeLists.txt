find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(rfiscope_console STATIC arguments.cpp cluster.cpp console.cpp)
target_include_directories(rfiscope_console PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(rfiscope_console PUBLIC rfiscope_compute PRIVATE CLI11::CLI11)

compile_quickly(rfiscope_console rfiscope_precompiled)

# An object library, since the tests link the same commands with one more stage.
add_library(rfiscope_commands OBJECT main.cpp export.cpp fit.cpp flag.cpp flag_json.cpp
  gui_program.cpp info.cpp merge.cpp pipeline.cpp simulate.cpp stages.cpp system_report.cpp train.cpp)
target_link_libraries(rfiscope_commands PUBLIC rfiscope_console nlohmann_json::nlohmann_json)
compile_quickly(rfiscope_commands rfiscope_precompiled)
add_executable(rfiscope)
target_link_libraries(rfiscope PRIVATE rfiscope_commands)

if(RFISCOPE_GUI)
  add_executable(rfiscope-gui gui_main.cpp display_report.cpp render.cpp window.cpp)
  target_link_libraries(rfiscope-gui PRIVATE rfiscope_console rfiscope_gui nlohmann_json::nlohmann_json)
  compile_quickly(rfiscope-gui rfiscope_precompiled_qt)
endif()

add_executable(rfiscope-manual manual.cpp)
target_link_libraries(rfiscope-manual PRIVATE rfiscope_console)
compile_quickly(rfiscope-manual rfiscope_precompiled)
foreach(page rfiscope.1 completion.bash)
  set(template ${PROJECT_SOURCE_DIR}/resources/desktop/${page}.in)
  add_custom_command(OUTPUT ${page} COMMAND rfiscope-manual ${template} ${page}
    DEPENDS rfiscope-manual ${template})
endforeach()
add_custom_command(OUTPUT rfiscope.1.gz COMMAND gzip -9nkf rfiscope.1 DEPENDS rfiscope.1)
add_custom_target(manual ALL DEPENDS rfiscope.1.gz completion.bash)
