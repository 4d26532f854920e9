refcl_add_library(refcl_jit
  SOURCES autotuned_kernel.cpp code_generator.cpp excerpts.cpp group_scheduler.cpp host_symbols.cpp load.cpp
          loaded_kernel.cpp loaded_object.cpp printf.cpp target.cpp variants.cpp
  USES refcl_cache refcl_passes refcl_math_symbols refcl_compiler_support refcl_llvm)
