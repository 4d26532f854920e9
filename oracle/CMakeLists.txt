# This part uses only the public API, so it runs on any driver.
refcl_add_library(refcl_replay
  SOURCES replay/command_replay.cpp replay/difference.cpp replay/elements.cpp replay/kernel_times.cpp replay/outputs.cpp
          replay/progress.cpp replay/replay_device.cpp
  USES refcl_trace)
add_executable(refcl-replay programs/replay.cpp)
target_link_libraries(refcl-replay PRIVATE refcl_replay OpenCL::OpenCL)

add_executable(refcl-fuzz programs/fuzz.cpp)
target_link_libraries(refcl-fuzz PRIVATE refcl_graph_player)

# The judge has the driver built in, to reach the checker and to make devices for its experiments.
add_executable(refcl-judge
  judge/comparison.cpp judge/devices.cpp judge/envelope.cpp judge/error_bounds.cpp judge/evidence.cpp
  judge/experiments.cpp judge/focus.cpp judge/groups_in_turn.cpp judge/history.cpp judge/interleaving.cpp
  judge/invariants.cpp
  judge/investigation.cpp judge/jobs.cpp judge/judge.cpp judge/layouts.cpp judge/mirror.cpp judge/orders.cpp
  judge/plan.cpp judge/ranges.cpp judge/reference.cpp judge/repeats.cpp judge/rounding.cpp judge/runs.cpp
  judge/screening.cpp judge/surveying.cpp judge/table.cpp judge/variation.cpp programs/judge.cpp
  report/c_program.cpp report/html.cpp
  report/json_lines.cpp report/junit.cpp report/report.cpp report/source_listing.cpp report/text.cpp
  $<TARGET_OBJECTS:refcl-driver>)
target_link_libraries(refcl-judge PRIVATE refcl_reduce refcl_replay refcl_startup)
target_link_options(refcl-judge PRIVATE LINKER:--export-dynamic-symbol=refcl_vary_*)
add_dependencies(refcl-judge refcl-compiler refcl-workers)

set(prologue ${CMAKE_CURRENT_SOURCE_DIR}/report/prologue.c)
set_source_files_properties(report/c_program.cpp PROPERTIES OBJECT_DEPENDS ${prologue}
                                                            COMPILE_DEFINITIONS PROLOGUE_FILE="${prologue}")

set_target_properties(refcl-fuzz refcl-judge refcl-replay PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS refcl-fuzz refcl-judge refcl-replay RUNTIME DESTINATION ${REFCL_LIBRARY_FOLDER})
