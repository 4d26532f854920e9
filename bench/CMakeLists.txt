# The benchmark's compiled parts. `./dev bench` and the tests ask for them by name.
add_executable(refcl-overheads EXCLUDE_FROM_ALL growth.cpp overheads.cpp)
target_include_directories(refcl-overheads PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(refcl-overheads PRIVATE OpenCL::OpenCL)

add_executable(refcl-limits EXCLUDE_FROM_ALL limits.cpp)
target_compile_options(refcl-limits PRIVATE -march=native)
