refcl_add_gtest(cache_test SOURCES entry_test.cpp folder_test.cpp USES refcl_cache)

add_executable(build_and_run build_and_run.cpp)
target_link_libraries(build_and_run PRIVATE refcl_test_support)
set_target_properties(build_and_run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
refcl_register_test(cache_between_processes ${CMAKE_COMMAND} -E env BUILD_AND_RUN=$<TARGET_FILE:build_and_run>
                    BUILD_FOLDER=${PROJECT_BINARY_DIR}
                    /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
