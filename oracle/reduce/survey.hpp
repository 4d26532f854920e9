// What refcl finds out about a launch that is being reduced. The judge writes it to a file for the command.
#pragma once

#include <string>
#include <vector>

#include "compiler/outline.hpp"

namespace refcl::oracle {

struct Survey {
  std::string encode() const;
  static Survey decode(std::string_view bytes);

  // A kernel that stores nothing is not worth a run on the driver, unless the fault was a store where none is due.
  bool may_follow(const Survey& earlier) const { return warnings <= earlier.warnings && (stores || !earlier.stores); }

  std::string objection;  // why the launch proves nothing about a driver; then there is nothing else
  std::uint64_t warnings = 0;
  bool stores = false;
  std::vector<std::uint64_t> used = {};  // by block: up to the last byte that is read or written
  std::vector<compiler::Edit> edits = {};
};

}  // namespace refcl::oracle
