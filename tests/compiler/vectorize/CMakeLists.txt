refcl_add_pass_tests(vectorize)
refcl_add_gtest(lanes_test SOURCES lanes_test.cpp USES refcl_test_support)

# refcl_run_in_lanes(PROGRAM LANES TARGET): most tests' launches are too small to get vector code unless it is forced.
function(refcl_run_in_lanes program lanes target)
  refcl_register_test(${program}_in_${lanes}_lanes ${CMAKE_COMMAND} -E env _REFCL_LANES=${lanes} REFCL_TARGET=${target}
                      $<TARGET_FILE:${program}>)
endfunction()
refcl_run_in_lanes(lanes_test 2 native)
refcl_run_in_lanes(lanes_test 4 x86-64-v2)
refcl_run_in_lanes(lanes_test 16 native)
refcl_run_in_lanes(lanes_test 64 native)
refcl_run_in_lanes(kernel_test 8 native)
refcl_run_in_lanes(image_tests 8 native)
