// Lists of names and values that end in a zero name.
#pragma once

#include <vector>

#include "support/error.hpp"

namespace refcl::api {

// Calls `accept(name, value)` for each entry, and throws `code` for a name that it declines or that comes twice.
// Returns the list as queries give it back: with its terminator, or empty if it was null.
template <class Property, class Accept>
std::vector<Property> read_properties(const Property* list, cl_int code, Accept&& accept) {
  if (list == nullptr) return {};
  const Property* entry = list;
  for (; entry[0] != 0; entry += 2) {
    for (const Property* earlier = list; earlier != entry; earlier += 2) {
      require(earlier[0] != entry[0], code, "the property {:#x} is given twice", entry[0]);
    }
    require(accept(entry[0], entry[1]), code, "the property {:#x} with the value {:#x} is not supported", entry[0],
            entry[1]);
  }
  return {list, entry + 1};
}

}  // namespace refcl::api
