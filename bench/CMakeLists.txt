# The benchmark's one compiled part. `./dev bench` and the tests ask for it by name.
add_executable(refcl-overheads EXCLUDE_FROM_ALL growth.cpp overheads.cpp)
target_include_directories(refcl-overheads PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(refcl-overheads PRIVATE OpenCL::OpenCL)
