# RFISCOPE_SANITIZE is what -fsanitize takes. The presets set it, and choose Clang.
if(NOT RFISCOPE_SANITIZE)
  return()
endif()
add_compile_options(-fsanitize=${RFISCOPE_SANITIZE} -fno-sanitize-recover=all)
add_link_options(-fsanitize=${RFISCOPE_SANITIZE})
add_compile_definitions(RFISCOPE_SANITIZED _GLIBCXX_ASSERTIONS)

if(RFISCOPE_SANITIZE MATCHES address)
  # As a shared library, which Python can load before the module.
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET sanitizer_runtime PARENT_PATH directory)
  add_link_options(-shared-libsan LINKER:-rpath,${directory})
endif()
