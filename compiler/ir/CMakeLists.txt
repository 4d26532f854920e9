refcl_add_library(refcl_ir SOURCES builtin_table.cpp builtins.cpp item_function.cpp mangling.cpp USES refcl_llvm)
