# A project whose OpenCL test runs on an installed refcl: plainly, with every check, and under many schedules.
cmake_minimum_required(VERSION 3.16)
project(squares C)

find_package(OpenCL REQUIRED)
add_executable(squares squares.c)
target_link_libraries(squares PRIVATE OpenCL::OpenCL)

enable_testing()
find_package(refcl REQUIRED)
refcl_add_test(NAME squares COMMAND squares)
refcl_add_test(NAME squares-checked CHECK DEVICE minimal OPTIONS --strict COMMAND squares)
refcl_add_test(NAME squares-shaken SHAKE RUNS 8 TIMEOUT 120 COMMAND squares)
