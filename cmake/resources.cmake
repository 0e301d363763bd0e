# Builds the presets, colour maps, icon, tables and shaders into the programs, as resources.cpp.
file(GLOB resource_files CONFIGURE_DEPENDS resources/presets/* resources/colour_maps/*
  resources/icons/* resources/tables/* shaders/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${resource_files})
foreach(path IN LISTS resource_files)
  string(REGEX MATCH "[^/]+/[^/]+$" name "${path}")
  file(READ "${path}" text)
  string(APPEND resource_entries "      {\"${name}\", R\"resource(${text})resource\"},\n")
endforeach()
configure_file(cmake/resources.cpp.in resources.cpp @ONLY)
