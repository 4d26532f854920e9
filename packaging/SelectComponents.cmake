# CPack reads this once for each package, which gets the common files and its own component.

set(own_component tarball)
if(CPACK_GENERATOR STREQUAL "DEB")
  set(own_component deb)
endif()
list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
set(CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} refcl Unspecified / ${build_folder} refcl ${own_component} /)
