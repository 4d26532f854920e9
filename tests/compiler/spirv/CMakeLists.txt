refcl_register_test(spirv ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                    /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
