# What an installation holds besides the binaries, and the two packages.
#
# The binaries find each other by relative paths. Only the .icd file needs an absolute one, so each way to install
# adds a component of its own: `prefix` (cmake --install), `deb` or `tarball`.

set(documents share/doc/refcl)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE DESTINATION ${documents})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${documents} OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${documents})

configure_file(valgrind.supp ${PROJECT_BINARY_DIR}/share/refcl/valgrind.supp COPYONLY)  # all of share/ is installed
configure_file(refcl-gdb.py ${PROJECT_BINARY_DIR}/share/refcl/refcl-gdb.py COPYONLY)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(refclConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES refclConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/refclConfigVersion.cmake DESTINATION lib/cmake/refcl)

# The notices of what NOTICE lists, as they came with the very packages that were linked.
foreach(entry llvm:llvm-22-dev onetbb:libtbb12 sleef:libsleef3 fmt:libfmt-dev cli11:libcli11-dev
              nlohmann-json:nlohmann-json3-dev xxhash:libxxhash-dev zstd:libzstd-dev zlib:zlib1g-dev libpng:libpng-dev
              gcc:libgcc-12-dev opencl-headers:opencl-c-headers opencl-clhpp:opencl-clhpp-headers
              spirv-headers:spirv-headers)
  string(REGEX MATCH "(.*):(.*)" _ ${entry})
  set(notice /usr/share/doc/${CMAKE_MATCH_2}/copyright)
  if(EXISTS ${notice})
    install(FILES ${notice} DESTINATION ${documents}/licenses RENAME ${CMAKE_MATCH_1}.txt)
  else()
    message(WARNING "${notice} is missing. Add that licence by hand before you pass an installation on.")
  endif()
endforeach()

# `cmake --install --prefix` chooses the prefix after this file has run.
string(CONFIGURE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE absolute_prefix)
  file(WRITE "@CMAKE_CURRENT_BINARY_DIR@/prefix/refcl.icd" "${absolute_prefix}/@REFCL_LIBRARY_FOLDER@/librefcl.so\n")
]] write_icd @ONLY)
install(CODE "${write_icd}" COMPONENT prefix)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/prefix/refcl.icd DESTINATION etc/OpenCL/vendors COMPONENT prefix)

set(deb ${CMAKE_CURRENT_BINARY_DIR}/deb)
file(CONFIGURE OUTPUT ${deb}/refcl.icd CONTENT "/usr/${REFCL_LIBRARY_FOLDER}/librefcl.so\n")
install(FILES ${deb}/refcl.icd DESTINATION /etc/OpenCL/vendors COMPONENT deb EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_SOURCE_DIR}/NOTICE DESTINATION ${documents} RENAME copyright COMPONENT deb EXCLUDE_FROM_ALL)

# The compiler finds it beside itself, through its run path.
find_library(REFCL_BUNDLED_SLEEF libsleef.so.3 REQUIRED)
file(REAL_PATH ${REFCL_BUNDLED_SLEEF} sleef)
install(FILES ${sleef} DESTINATION ${REFCL_LIBRARY_FOLDER} RENAME libsleef.so.3 COMPONENT tarball EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/SelectComponents.cmake)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME refcl-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The refcl authors")
set(CPACK_PACKAGE_DESCRIPTION "refcl runs OpenCL programs on the CPU, to test them where there is no GPU.
This package registers the driver with the OpenCL loader, and has the refcl
command and a demo.")
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
