# The time limit is for hangs, so it is generous to sanitizers and busy machines.
refcl_register_test(conformance refcl-command conform --timeout 120)

function(refcl_add_trial name)
  add_executable(${name} ${name}.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE refcl_harness)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

refcl_add_trial(graphs)
target_link_libraries(graphs PRIVATE refcl_graph_player refcl_random_graphs)
foreach(schedule fast serial lazy random:1 random:2 random:3)
  string(REPLACE ":" "_" name graphs_${schedule})
  refcl_register_test(${name} ${CMAKE_COMMAND} -E env REFCL_SCHEDULE=${schedule} $<TARGET_FILE:graphs> 1000)
endforeach()
foreach(threads 1 8)
  refcl_register_test(graphs_threads_${threads} ${CMAKE_COMMAND} -E env REFCL_THREADS=${threads} $<TARGET_FILE:graphs>
                      1000 ${threads}000)
endforeach()

refcl_add_trial(stress stress_episode.cpp)
if(REFCL_SANITIZE)
  refcl_register_test(stress stress 100000)
else()
  refcl_register_test(stress stress 1000000)

  # The sanitizers have allocators, threads and mappings of their own.
  refcl_add_trial(soak stress_episode.cpp)
  refcl_register_test(soak soak 4)
  refcl_add_trial(starve)
  set_target_properties(starve PROPERTIES ENABLE_EXPORTS ON)
  refcl_register_test(starve starve)
endif()
