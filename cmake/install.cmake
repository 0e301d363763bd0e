# What `cmake --install` puts in place. Under pip (SKBUILD), the programs go inside the Python
# package, and app/python/_rfiscope_command.py starts them.
include(GNUInstallDirs)
if(SKBUILD)
  set(bin rfiscope/bin)
  set(share ${SKBUILD_DATA_DIR}/share)
  set(man ${share}/man)
else()
  set(bin ${CMAKE_INSTALL_BINDIR})
  set(share ${CMAKE_INSTALL_DATADIR})
  set(man ${CMAKE_INSTALL_MANDIR})
  install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
  install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
endif()

set(programs rfiscope)
if(RFISCOPE_GUI)
  list(APPEND programs rfiscope-gui)
  install(FILES resources/desktop/rfiscope.desktop DESTINATION ${share}/applications)
  install(FILES resources/icons/rfiscope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
endif()
install(TARGETS ${programs} DESTINATION ${bin})
install(FILES ${PROJECT_BINARY_DIR}/app/rfiscope.1.gz DESTINATION ${man}/man1)
install(FILES ${PROJECT_BINARY_DIR}/app/completion.bash
  DESTINATION ${share}/bash-completion/completions RENAME rfiscope)

if(SKBUILD AND RFISCOPE_CUDA)
  # Where NVIDIA's wheels put cuFFT, for CUDA 12 and for CUDA 13.
  foreach(directory nvidia/cufft/lib nvidia/cu13/lib)
    set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH $ORIGIN/../../${directory})
    set_property(TARGET rfiscope_python APPEND PROPERTY INSTALL_RPATH $ORIGIN/../${directory})
  endforeach()
endif()
