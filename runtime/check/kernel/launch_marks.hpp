// What a launch tells about the freedom that other drivers have, beyond the marks of single bytes (byte_states.hpp).
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compiler/abi/marks.hpp"
#include "runtime/storage/storage.hpp"

namespace refcl::check {

struct LaunchMarks {
  // Bytes to which the kernel stored the value that a warning is about.
  struct Explained {
    std::string site;  // as the FindingSink got it
    Ref<Storage> storage;
    std::size_t begin;
    std::size_t end;
  };

  // The marks of what decided whether or where the storage was written. On another driver, any of its bytes may have
  // been written otherwise for those reasons.
  abi::check::Marks steering_of(const Storage& storage) const {
    const auto known = steering.find(&storage);
    return known != steering.end() ? known->second : 0;
  }

  std::map<const Storage*, abi::check::Marks> steering;
  std::vector<Explained> explained;

  // If set, it is told who last wrote each stretch of a storage without an atomic operation.
  std::function<void(const Storage&, std::size_t begin, std::size_t end, std::uint64_t group, std::uint32_t item)>
      note_writer;
};

}  // namespace refcl::check
