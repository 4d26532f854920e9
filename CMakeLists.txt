cmake_minimum_required(VERSION 3.25)
project(refcl VERSION 1.1.0 DESCRIPTION "A reference OpenCL 3.1 driver for the CPU" LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

option(BUILD_TESTING "Build the tests" ON)

foreach(folder support compiler runtime icd oracle/trace oracle/reduce oracle/fuzz conformance cli examples bench)
  add_subdirectory(${folder})
endforeach()

# No test of a sanitizer build runs these.
if(NOT REFCL_SANITIZE)
  add_subdirectory(oracle/record)
  add_subdirectory(oracle)
  add_dependencies(refcl-command refcl-fuzz refcl-judge refcl-recorder refcl-replay)
endif()
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
