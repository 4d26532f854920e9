refcl_add_library(refcl_ir
  SOURCES builtin_table.cpp builtins.cpp expand_copy.cpp hooks.cpp item_function.cpp mangling.cpp
          screen_calls.cpp sub_group_intrinsics.cpp
  USES refcl_llvm)
