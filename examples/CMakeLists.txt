# The demo. Sanitizer builds have the runtime's own tests instead.
if(REFCL_SANITIZE)
  return()
endif()

find_package(PNG REQUIRED)
# Linked statically, so that the packaged demo needs nothing but an OpenCL loader.
find_library(REFCL_STATIC_PNG libpng.a REQUIRED)
find_library(REFCL_STATIC_ZLIB libz.a REQUIRED)

# The kernels travel inside the program, as a string literal.
file(READ demo/filters.cl filters)
file(CONFIGURE OUTPUT filters.inc CONTENT "R\"opencl(@filters@)opencl\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS demo/filters.cl)

add_executable(refcl-demo demo/main.cpp demo/picture.cpp demo/pipeline.cpp demo/reference.cpp)
target_include_directories(refcl-demo PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR} ${PNG_INCLUDE_DIRS})
target_compile_definitions(refcl-demo PRIVATE CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(refcl-demo PRIVATE OpenCL::OpenCL ${REFCL_STATIC_PNG} ${REFCL_STATIC_ZLIB} Threads::Threads)
set_target_properties(refcl-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS refcl-demo)
