add_library(faulty_driver MODULE faulty_driver.cpp)
set_target_properties(faulty_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_options(faulty_driver PRIVATE LINKER:-Bsymbolic)

refcl_register_test(cli ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                    /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})

add_executable(settings_page settings_page.cpp)
target_link_libraries(settings_page PRIVATE refcl_settings)
set_target_properties(settings_page PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
refcl_register_test(settings_page settings_page check ${PROJECT_SOURCE_DIR}/docs/reference/settings.md)
add_custom_target(update-settings-page
                  COMMAND settings_page update ${PROJECT_SOURCE_DIR}/docs/reference/settings.md VERBATIM)
