# The trace format. Like all that records or replays, it needs neither LLVM nor oneTBB, and no library of the machine's.
find_library(REFCL_ZSTD libzstd.a REQUIRED)
refcl_add_library(refcl_trace
  SOURCES geometry.cpp includes.cpp options.cpp reader.cpp selection.cpp spirv.cpp validate.cpp writer.cpp
  USES refcl_findings refcl_storage ${REFCL_ZSTD})
