add_custom_target(refcl_bench_programs ALL)
add_dependencies(refcl_bench_programs refcl-overheads refcl-limits)

# The benchmark checks every result, so a small run of it tests the driver too. Its times are not looked at.
refcl_register_test(bench ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR} /usr/bin/python3 -B -P -m bench
                    --build ${PROJECT_BINARY_DIR} --no-peers --scale 0.01 --duration 0.001)
refcl_register_test(bench_spirv ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR}
                    /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_spirv.py)
refcl_register_test(bench_chart /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_chart.py)
