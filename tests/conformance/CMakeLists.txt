# The time limit is for hangs, so it is generous to sanitizers and busy machines.
refcl_register_test(conformance refcl-command conform --timeout 120)

add_executable(stress stress.cpp stress_episode.cpp)
target_link_libraries(stress PRIVATE refcl_harness)
set_target_properties(stress PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(REFCL_SANITIZE)
  refcl_register_test(stress stress 100000)
else()
  refcl_register_test(stress stress 1000000)
endif()
