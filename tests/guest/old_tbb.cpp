// Stands for a oneTBB that is too old to have the functions which refcl calls.
extern "C" [[gnu::visibility("default")]] int TBB_runtime_interface_version() { return 12020; }
