refcl_add_library(refcl_ir SOURCES item_function.cpp USES refcl_llvm)
