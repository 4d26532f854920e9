// How `refcl record` sets up the recorder in the application's processes. These variables are not for users.
#pragma once

namespace refcl::record {

inline constexpr const char* kDriverVariable = "_REFCL_RECORD_DRIVER";  // the library of the driver to record
inline constexpr const char* kTraceVariable = "_REFCL_RECORD_TRACE";    // a file that trace::Writer::create has started

}  // namespace refcl::record
