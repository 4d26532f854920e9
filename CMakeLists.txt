cmake_minimum_required(VERSION 3.25)
project(refcl VERSION 0.1.0 DESCRIPTION "A reference OpenCL 3.0 driver for the CPU" LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

enable_testing()

foreach(folder compiler runtime icd conformance cli examples bench tests packaging)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
