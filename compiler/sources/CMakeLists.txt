refcl_add_library(refcl_sources
  SOURCES dump_folder.cpp project_files.cpp rename_lines.cpp source_map.cpp source_lines.cpp
  USES refcl_support refcl_llvm)
