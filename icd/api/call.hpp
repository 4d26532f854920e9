// The boundary that every entry point runs inside. It turns exceptions into codes, and logs.
#pragma once

#include <string_view>

#include "icd/api/faults.hpp"
#include "icd/api/versions.hpp"
#include "support/error.hpp"
#include "support/sanitizers.hpp"

namespace refcl::api {

class Call {
 public:
  explicit Call(const char* function) noexcept;

  cl_int succeed() const noexcept;
  // From a catch block.
  cl_int report_exception() const noexcept;

  // The first handle that a call resolves names the context that is notified if the call fails.
  static void note_handle(const void* handle) noexcept;

 private:
  const sanitizers::DriverCode scope_;
  const char* function_;
};

// For an entry point that returns a code.
template <class Body>
cl_int call(const char* function, Body&& body) noexcept {
  const Call call(function);
  try {
    inject_fault(function);
    require_function_in_version(function);
    body();
    return call.succeed();
  } catch (...) {
    return call.report_exception();
  }
}

// For one that returns a handle or a pointer, and its code through `errcode_ret`.
template <class Body>
auto create(const char* function, cl_int* errcode_ret, Body&& body) noexcept {
  decltype(body()) result = nullptr;
  const cl_int code = call(function, [&] { result = body(); });
  if (errcode_ret != nullptr) *errcode_ret = code;
  return result;
}

inline void require_pointer(const void* pointer, std::string_view name, cl_int code = CL_INVALID_VALUE) {
  require(pointer != nullptr, code, "{} is null", name);
}

// A list and its length are both given or both left out.
inline void require_list(cl_uint count, const void* list, std::string_view name, cl_int code = CL_INVALID_VALUE) {
  require(count == 0 || list != nullptr, code, "{} is null, but its length is {}", name, count);
  require(count != 0 || list == nullptr, code, "{} is not null, but its length is 0", name);
}

inline void require_nonempty_list(cl_uint count, const void* list, std::string_view name) {
  require_pointer(list, name);
  require(count != 0, CL_INVALID_VALUE, "the length of {} is 0", name);
}

template <class Function>
void require_callback(Function* callback) {
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
}

template <class Function>
void require_optional_callback(Function* callback, const void* user_data) {
  require(callback != nullptr || user_data == nullptr, CL_INVALID_VALUE, "there is user_data, but no callback");
}

inline void require_known_bits(cl_bitfield bits, cl_bitfield known, std::string_view name) {
  require((bits & ~known) == 0, CL_INVALID_VALUE, "{} has the unknown bits {:#x}", name, bits & ~known);
}

}  // namespace refcl::api
