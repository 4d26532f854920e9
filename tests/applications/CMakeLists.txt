# Unmodified programs from Debian, on this build's driver.
foreach(application clinfo pyopencl piglit clblast ffmpeg opencv cards)
  refcl_register_test(application_${application} /usr/bin/python3 -B -m pytest
                      ${CMAKE_CURRENT_SOURCE_DIR}/test_${application}.py)
endforeach()

refcl_register_test(applications_checked ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                    /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_checked.py)
