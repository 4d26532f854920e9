add_custom_target(refcl_bench_programs ALL)
add_dependencies(refcl_bench_programs refcl-overheads refcl-limits)

# The benchmark checks every result, so a small run of it tests the driver too. Its times are not looked at.
set(small_run ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR} /usr/bin/python3 -B -P -m bench
              --build ${PROJECT_BINARY_DIR} --no-peers --scale 0.01 --duration 0.001)
refcl_register_test(bench ${small_run})
refcl_register_test(bench_spirv ${small_run} --spirv clang "clang-22 --target=spirv64v1.4 -O2 -c -xcl - -o -")
set_tests_properties(bench_spirv PROPERTIES FAIL_REGULAR_EXPRESSION "other bits")
refcl_register_test(bench_chart /usr/bin/python3 -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/test_chart.py)
