add_executable(googletest_application googletest_application.cpp)
target_link_libraries(googletest_application PRIVATE refcl_test_support GTest::gtest_main)
target_compile_options(googletest_application PRIVATE -O0)
set_target_properties(googletest_application PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

refcl_register_test(check_suites ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                    /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
