# The disk cache. It knows nothing of what it holds.
refcl_add_library(refcl_cache SOURCES cache.cpp digest.cpp folder.cpp USES refcl_llvm)
# An entry's key has the build id of the library or program that this is linked into.
target_link_options(refcl_cache INTERFACE LINKER:--build-id=sha1)
