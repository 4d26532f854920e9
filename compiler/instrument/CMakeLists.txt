refcl_add_library(refcl_instrumentation
  SOURCES access.cpp add_checks.cpp builtin_calls.cpp catalog.cpp check_accesses.cpp check_images.cpp
          check_synchronization.cpp control_marks.cpp expose_accesses.cpp flatten_calls.cpp frame.cpp hazards.cpp
          instrument_values.cpp load_pointers.cpp narrow_loads.cpp promote_variables.cpp propagation.cpp provenance.cpp
          replace_exact_hooks.cpp restore_alignments.cpp scopes.cpp screen_access.cpp seed_reads.cpp signatures.cpp
          source_text.cpp source_types.cpp split_variables.cpp states.cpp subscripts.cpp value_states.cpp vary.cpp
          vary_arithmetic.cpp written_arguments.cpp
  USES refcl_ir refcl_sources refcl_llvm)
