// The answer to a query.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "icd/api/versions.hpp"
#include "support/error.hpp"

namespace refcl::api {

// As in the OpenCL headers, or the number if they do not have it.
std::string query_name(cl_uint query);

class Reply {
 public:
  Reply(cl_uint query, std::size_t capacity, void* value, std::size_t* size_ret)
      : query_(query), capacity_(capacity), value_(static_cast<char*>(value)), size_ret_(size_ret) {
    require_query_in_version(query);
  }

  template <class T>
  void with(const std::type_identity_t<T>& value) const {
    with_list<T>({&value, 1});
  }

  // A released handle becomes valid again only if the application really gets it.
  template <class Handle, class Object>
  void with_handle(Object* object) const {
    if (claim(sizeof(void*))) with<Handle>(object != nullptr ? static_cast<Handle>(object->hand_out()) : nullptr);
  }

  template <class T>
  void with_list(std::type_identity_t<std::span<const T>> values) const {
    if (claim(values.size_bytes()) && !values.empty()) std::memcpy(value_, values.data(), values.size_bytes());
  }

  void with_text(std::string_view text) const {
    if (claim(text.size() + 1)) value_[text.copy(value_, text.size())] = '\0';
  }

  // Reports the answer's size. True if the application wants the value too, and has room for it.
  bool claim(std::size_t size) const {
    if (value_ != nullptr && capacity_ < size) {
      fail(CL_INVALID_VALUE, "the answer to {} has {} bytes, but param_value_size is {}", query_name(query_), size,
           capacity_);
    }
    if (size_ret_ != nullptr) *size_ret_ = size;
    return value_ != nullptr;
  }

 private:
  cl_uint query_;
  std::size_t capacity_;
  char* value_;
  std::size_t* size_ret_;
};

[[noreturn]] inline void unknown_query(cl_uint name) {
  fail(CL_INVALID_VALUE, "{} is no query that this call answers on this device", query_name(name));
}

}  // namespace refcl::api
