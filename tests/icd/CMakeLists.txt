# The settings are read once, so each set of them has a process of its own.
refcl_add_gtest(devices_test SOURCES devices_test.cpp USES refcl_test_support)
set_property(TEST devices_test APPEND PROPERTY ENVIRONMENT_MODIFICATION REFCL_DEVICE=set:gpu,minimal,cpu)

refcl_add_gtest(cards_test SOURCES cards_test.cpp USES refcl_test_support)
set_property(TEST cards_test APPEND PROPERTY ENVIRONMENT_MODIFICATION REFCL_DEVICE=set:adreno,amd)
refcl_register_test(cards_test_vector cards_test --gtest_filter=Flushing.*)
set_property(TEST cards_test_vector APPEND PROPERTY ENVIRONMENT_MODIFICATION REFCL_DEVICE=set:adreno _REFCL_LANES=set:3)

refcl_add_gtest(version_test SOURCES version_test.cpp USES refcl_test_support)
set_property(TEST version_test APPEND PROPERTY ENVIRONMENT_MODIFICATION
             REFCL_DEVICE=set:${CMAKE_CURRENT_SOURCE_DIR}/version_1_2.json)

file(GLOB extension_tests CONFIGURE_DEPENDS extensions/*.cpp)
refcl_add_gtest(extension_tests SOURCES ${extension_tests} USES refcl_test_support refcl_support)
add_test(NAME extension_tests_random COMMAND extension_tests)
set_tests_properties(extension_tests_random PROPERTIES TIMEOUT 300
                     ENVIRONMENT_MODIFICATION "${REFCL_TEST_ENVIRONMENT};REFCL_SCHEDULE=set:random:1")

refcl_add_gtest(mapping_test SOURCES mapping_test.cpp USES refcl_test_support)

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

  refcl_add_gtest(timeline_test SOURCES timeline_test.cpp USES refcl_test_support)
  set_target_properties(timeline_test PROPERTIES ENABLE_EXPORTS ON)
  set_property(TEST timeline_test APPEND PROPERTY ENVIRONMENT_MODIFICATION REFCL_TIMELINE=set:timeline_test.json)

  refcl_register_test(frames_leave_out_anonymous_namespaces devices_test --gtest_filter=*RunsOutOfMemory*)
  set_property(TEST frames_leave_out_anonymous_namespaces APPEND PROPERTY ENVIRONMENT_MODIFICATION
               REFCL_DEVICE=set:gpu,minimal,cpu REFCL_CHECK=set:api-error)
  set_property(TEST frames_leave_out_anonymous_namespaces PROPERTY PASS_REGULAR_EXPRESSION "refcl::test::Devices::buffer")
endif()
