# The benchmark's one compiled part. `./dev bench` and the tests ask for it by name.
add_executable(refcl-overheads EXCLUDE_FROM_ALL overheads.cpp)
target_link_libraries(refcl-overheads PRIVATE OpenCL::OpenCL)
