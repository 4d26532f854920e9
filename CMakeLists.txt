cmake_minimum_required(VERSION 3.25)
project(refcl VERSION 0.1.0 DESCRIPTION "A reference OpenCL 3.0 driver for the CPU" LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

option(BUILD_TESTING "Build the tests" ON)

foreach(folder compiler runtime trace icd icd/capture oracle conformance cli examples bench packaging)
  add_subdirectory(${folder})
endforeach()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
