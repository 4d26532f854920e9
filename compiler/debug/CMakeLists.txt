refcl_add_library(refcl_debug
  SOURCES describe_variables.cpp keep_functions.cpp merge_kernel_stub.cpp
  USES refcl_ir refcl_llvm)
