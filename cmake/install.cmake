# What `cmake --install` puts in place, and the Debian package of it.
include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

set(programs rfiscope)
if(RFISCOPE_GUI)
  list(APPEND programs rfiscope-gui)
  install(FILES resources/desktop/rfiscope.desktop DESTINATION ${share}/applications)
  install(FILES resources/icons/rfiscope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
endif()
# cuFFT is seldom where the loader looks.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})
install(FILES ${PROJECT_BINARY_DIR}/app/rfiscope.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/app/completion.bash
  DESTINATION ${share}/bash-completion/completions RENAME rfiscope)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rfiscope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "workbench for the preprocessing of RFI-finding networks")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"rfiscope opens radio telescopes' visibility files, shows their preprocessing
as it is tuned, and exports pipelines, patches for training, and flags of
radio-frequency interference (RFI).")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS bitshuffle)

# dpkg-shlibdeps sees neither what is loaded later, nor a library that no package has installed.
set(unseen)
if(RFISCOPE_GUI)
  list(APPEND unseen qt6-qpa-plugins qt6-wayland libqt6svg6 libgl1-mesa-dri fonts-dejavu-core)
endif()
if(RFISCOPE_CUDA)
  list(APPEND unseen libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
endif()
list(JOIN unseen ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
