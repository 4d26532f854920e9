refcl_add_gtest(
  sub_groups_test
  SOURCES active_set_test.cpp functions_test.cpp intel_test.cpp progress_test.cpp ../builtins/scalar_type.cpp
  USES refcl_test_support)
refcl_add_gtest(lock_step_test SOURCES lock_step_test.cpp USES refcl_test_support)
set(lock_step ${CMAKE_CURRENT_SOURCE_DIR}/lock_step.json)
set_property(TEST lock_step_test APPEND PROPERTY ENVIRONMENT_MODIFICATION "REFCL_DEVICE=set:${lock_step}")

# Each form of code has its own way to do a sub-group call.
set(scalar _REFCL_LANES=2)
set(vector _REFCL_LANES=3)
set(vector_sse _REFCL_LANES=3 REFCL_TARGET=x86-64-v2)
set(debugged REFCL_DEBUG=1)
set(shaken REFCL_SCHEDULE=random:7)
foreach(form scalar vector vector_sse debugged shaken)
  refcl_register_test(sub_groups_test_${form} ${CMAKE_COMMAND} -E env ${${form}} $<TARGET_FILE:sub_groups_test>)
  refcl_register_test(lock_step_test_${form} ${CMAKE_COMMAND} -E env ${${form}} REFCL_DEVICE=${lock_step}
                      $<TARGET_FILE:lock_step_test>)
endforeach()

add_test(NAME show_ir/sub_groups COMMAND bash -o pipefail -c [["$0" "$2" tiles vector -cl-std=CL3.0 | "$1" "$2"]]
                                         $<TARGET_FILE:show_ir> ${REFCL_FILECHECK} ${CMAKE_CURRENT_SOURCE_DIR}/tiles.cl)
