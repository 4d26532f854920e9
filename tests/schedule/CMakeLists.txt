add_executable(freedoms freedoms.cpp)
target_link_libraries(freedoms PRIVATE refcl_test_support)
set_target_properties(freedoms PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
refcl_register_test(schedules ${CMAKE_COMMAND} -E env FREEDOMS=$<TARGET_FILE:freedoms>
                    COMMAND_PATH=$<TARGET_FILE:refcl-command>
                    /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
