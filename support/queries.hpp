// Asks a driver about its objects. What it does not answer is zero or empty.
#pragma once

#include <CL/cl.h>

#include <string>
#include <vector>

namespace refcl {

template <class T, class Query, class... Arguments>
T value_from(Query query, Arguments... arguments) {
  T value = {};
  return query(arguments..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <class T, class Query, class... Arguments>
std::vector<T> list_from(Query query, Arguments... arguments) {
  size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<T> values((size + sizeof(T) - 1) / sizeof(T));
  if (size != 0 && query(arguments..., size, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <class Query, class... Arguments>
std::string text_from(Query query, Arguments... arguments) {
  std::vector<char> letters = list_from<char>(query, arguments...);
  letters.push_back('\0');
  return letters.data();
}

}  // namespace refcl
