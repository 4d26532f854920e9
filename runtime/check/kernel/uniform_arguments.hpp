// Compares the arguments that all work-items of a group or sub-group must give alike.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "compiler/abi/check.hpp"

namespace refcl::check::kernel {

class UniformArguments {
 public:
  // One argument of one call, as the members of a team come to it one after the other.
  struct Key {
    std::uint64_t position;
    std::uint32_t argument;
    abi::check::Item first_member;

    auto operator<=>(const Key&) const = default;
  };

  void begin_group() { open_.clear(); }

  // Returns the work-item that came first, if that gave another value.
  std::optional<abi::check::Item> add(const Key& key, abi::check::Item team_size, abi::check::Item item,
                                      std::uint64_t value) {
    const auto entry = open_.try_emplace(key, item, value).first;
    const First first = entry->second;
    if (++entry->second.count == team_size) open_.erase(entry);
    return first.value != value ? std::optional(first.item) : std::nullopt;
  }

 private:
  struct First {
    abi::check::Item item;
    std::uint64_t value;
    abi::check::Item count = 0;
  };

  std::map<Key, First> open_;
};

}  // namespace refcl::check::kernel
