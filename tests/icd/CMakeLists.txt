# The settings are read once, so each set of them has a process of its own.
refcl_add_gtest(devices_test SOURCES devices_test.cpp USES refcl_test_support)
set_property(TEST devices_test APPEND PROPERTY ENVIRONMENT_MODIFICATION REFCL_DEVICE=set:gpu,minimal,cpu)

add_library(early_launch MODULE early_launch.cpp)
target_link_libraries(early_launch PRIVATE refcl_test_support)
refcl_add_gtest(process_test SOURCES process_test.cpp USES refcl_test_support ${CMAKE_DL_LIBS})
target_compile_definitions(process_test PRIVATE EARLY_LAUNCH="$<TARGET_FILE:early_launch>")
set_target_properties(early_launch PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(process_test early_launch)
set_property(TEST process_test APPEND PROPERTY ENVIRONMENT_MODIFICATION REFCL_THREADS=set:2)

add_test(NAME process_test_lazy COMMAND process_test --gtest_filter=*SharedQueue*)
set_tests_properties(process_test_lazy PROPERTIES TIMEOUT 300
                     ENVIRONMENT_MODIFICATION "${REFCL_TEST_ENVIRONMENT};REFCL_SCHEDULE=set:lazy")

# The sanitizers have threads of their own, and cannot see into the packaged oneTBB.
if(NOT REFCL_SANITIZE)
  find_package(TBB REQUIRED)
  refcl_add_gtest(launch_path_test SOURCES launch_path_test.cpp shared_tbb_test.cpp USES refcl_test_support TBB::tbb)
  set_property(TEST launch_path_test APPEND PROPERTY ENVIRONMENT_MODIFICATION REFCL_THREADS=set:2)
  refcl_add_gtest(sizes_test SOURCES limits_test.cpp USES refcl_test_support)

  # The checker and the recorder each keep a graph of their own beside the driver's. With one thread, none spins.
  refcl_add_gtest(growth_test SOURCES growth_test.cpp USES refcl_test_support)
  set_property(TEST growth_test APPEND PROPERTY ENVIRONMENT_MODIFICATION
               REFCL_CHECK=set:command-race,host-pointer REFCL_THREADS=set:1)
  refcl_register_test(growth_test_recorded ${PROJECT_BINARY_DIR}/bin/refcl record -o growth.trace --
                      $<TARGET_FILE:growth_test> --gtest_filter=*Marker)

  refcl_register_test(frames_leave_out_anonymous_namespaces devices_test --gtest_filter=*RunsOutOfMemory*)
  set_property(TEST frames_leave_out_anonymous_namespaces APPEND PROPERTY ENVIRONMENT_MODIFICATION
               REFCL_DEVICE=set:gpu,minimal,cpu REFCL_CHECK=set:api-error)
  set_property(TEST frames_leave_out_anonymous_namespaces PROPERTY PASS_REGULAR_EXPRESSION "refcl::test::Devices::buffer")
endif()
