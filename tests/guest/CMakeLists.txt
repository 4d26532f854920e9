find_package(TBB REQUIRED)
add_executable(tbb_application tbb_application.cpp)
target_link_libraries(tbb_application PRIVATE refcl_test_support TBB::tbb)
set_target_properties(tbb_application PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(old_tbb SHARED old_tbb.cpp)
set_target_properties(old_tbb PROPERTIES OUTPUT_NAME tbb SOVERSION 12
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/old_tbb)

foreach(name findings process sanitizers signals)
  refcl_register_test(guest_${name} ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                      /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
