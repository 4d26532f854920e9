refcl_add_library(refcl_jit
  SOURCES autotuned_kernel.cpp code_generator.cpp excerpts.cpp gdb_registration.cpp group_scheduler.cpp
          host_symbols.cpp load.cpp loaded_kernel.cpp loaded_object.cpp perf_map.cpp printf.cpp
          sub_group_calls.cpp target.cpp variants.cpp work_item_stacks.cpp
  USES refcl_cache refcl_passes refcl_math_symbols refcl_compiler_support refcl_llvm)
