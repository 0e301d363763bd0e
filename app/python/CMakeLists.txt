find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(DLPACK_INCLUDE dlpack/dlpack.h REQUIRED)

# On the stable ABI, so that one build serves Python 3.11 and all after it.
add_library(rfiscope_python MODULE module.cpp reading.cpp running.cpp)
set(package ${PROJECT_BINARY_DIR}/python/rfiscope)
set_target_properties(rfiscope_python PROPERTIES
  OUTPUT_NAME _engine PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package}
  CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(rfiscope_python PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN)
target_include_directories(rfiscope_python PRIVATE ${PROJECT_SOURCE_DIR} ${DLPACK_INCLUDE})
target_link_libraries(rfiscope_python PRIVATE rfiscope_compute Python::Module OpenMP::OpenMP_CXX)
# Its own CUDA runtime must not meet PyTorch's.
target_link_options(rfiscope_python PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS rfiscope_python DESTINATION rfiscope)
else()
  file(GLOB sources CONFIGURE_DEPENDS rfiscope/*.py rfiscope/*.pyi rfiscope/py.typed)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME)
    configure_file(${source} ${package}/${name} COPYONLY)
  endforeach()
endif()
