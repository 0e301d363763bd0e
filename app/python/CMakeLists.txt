# On the stable ABI, so that one build serves Python 3.11 and all after it. Later Pythons' headers
# break that promise for Py_RETURN_NONE and for argument formats with "#", so the code uses neither.
add_library(rfiscope_bindings OBJECT module.cpp reading.cpp running.cpp streaming.cpp)
set_target_properties(rfiscope_bindings PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD ${RFISCOPE_UNITY})
target_compile_definitions(rfiscope_bindings PRIVATE Py_LIMITED_API=0x030B0000)
target_include_directories(rfiscope_bindings PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(rfiscope_bindings PUBLIC rfiscope_compute PRIVATE Python::Module)

# add_python_package(TARGET DIRECTORY) makes DIRECTORY/rfiscope, which Python can import.
function(add_python_package target directory)
  add_library(${target} MODULE)
  target_link_libraries(${target} PRIVATE rfiscope_bindings)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _engine PREFIX "" SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY ${directory}/rfiscope)
  # Its own CUDA runtime must not meet PyTorch's.
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  # Naming HDF5's own libraries, as Clang would, mixes the system's OpenSSL with a conda Python's.
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rfiscope/*.py*)
  foreach(source IN LISTS sources ITEMS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rfiscope/py.typed)
    cmake_path(GET source FILENAME name)
    configure_file(${source} ${directory}/rfiscope/${name} COPYONLY)
  endforeach()
endfunction()

add_python_package(rfiscope_python ${PROJECT_BINARY_DIR}/python)

# The programs run networks through ../lib/rfiscope/network_process.py.
add_dependencies(rfiscope rfiscope_python)
if(SKBUILD)
  install(TARGETS rfiscope_python DESTINATION rfiscope)
  install(FILES network_process.py DESTINATION rfiscope/lib/rfiscope)
  install(FILES _rfiscope_command.py DESTINATION .)
  return()
endif()

# Outside Python's own directories, that script needs a private copy of the package.
configure_file(network_process.py ${PROJECT_BINARY_DIR}/python/ COPYONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ../python ${PROJECT_BINARY_DIR}/lib/rfiscope SYMBOLIC)
install(TARGETS rfiscope_python DESTINATION lib/rfiscope/rfiscope)
install(FILES network_process.py DESTINATION lib/rfiscope)
install(DIRECTORY rfiscope DESTINATION lib/rfiscope FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
