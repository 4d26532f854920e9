# Public API only: nothing here may use the driver's own libraries.
refcl_add_library(refcl_harness
  SOURCES harness/callbacks.cpp harness/case.cpp harness/commands.cpp harness/host.cpp harness/session.cpp
          harness/verdict.cpp
  USES OpenCL::OpenCL refcl_fmt Threads::Threads)

add_executable(refcl-cases
  main.cpp
  cases/origins.cpp
  cases/callback_dispatch.cpp
  cases/callback_kinds.cpp
  cases/event_failures.cpp
  cases/event_profiling.cpp
  cases/queues.cpp
  cases/object_lifetime.cpp
  cases/object_handles.cpp
  cases/object_contents.cpp
  cases/errors_platform.cpp
  cases/errors_memory.cpp
  cases/errors_programs.cpp
  cases/programs.cpp
  cases/kernel_arithmetic.cpp
  cases/kernel_execution.cpp
  cases/process_lifetime.cpp
  cases/process_sharing.cpp
  cases/field_runtime.cpp
  cases/field_compiler.cpp)
target_link_libraries(refcl-cases PRIVATE refcl_harness ${CMAKE_DL_LIBS})
set_target_properties(refcl-cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS refcl-cases RUNTIME DESTINATION ${REFCL_LIBRARY_FOLDER})

# Compiling the cases costs more time than running them. The host's arithmetic is a reference, so it is never fused.
target_compile_options(refcl-cases PRIVATE -O0 -ffp-contract=off)
