refcl_add_library(refcl_coverage
  SOURCES add_probes.cpp lower_probes.cpp probe_flags.cpp
  USES refcl_ir refcl_sources refcl_llvm)
