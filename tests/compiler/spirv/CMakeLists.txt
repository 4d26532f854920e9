refcl_register_test(spirv ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                    /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})

# Code that OpenCL C never gives must also get through the vectorizer and the checker.
set(instructions /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_instructions.py)
refcl_register_test(spirv_in_8_lanes ${CMAKE_COMMAND} -E env _REFCL_LANES=8 ${instructions})
refcl_register_test(spirv_checked ${CMAKE_COMMAND} -E env REFCL_CHECK=all ${instructions})
