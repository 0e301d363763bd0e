# The Debian package of what install.cmake installs.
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
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-venv)  # For a PyTorch, which networks need.

# dpkg-shlibdeps does not see what is loaded later.
set(unseen)
if(RFISCOPE_GUI)
  list(APPEND unseen qt6-qpa-plugins qt6-wayland libqt6svg6 libgl1-mesa-dri fonts-dejavu-core)
endif()
if(RFISCOPE_CUDA)
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS
    ", libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}")
endif()
list(JOIN unseen ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
