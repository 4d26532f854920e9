// --only WHAT: the commands of a trace that are wanted.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/trace/reader.hpp"
#include "support/exit_status.hpp"

namespace refcl::trace {

// Each option takes the commands that it names, and no option takes all.
class Only {
 public:
  // The options are separated by commas. Throws UsageError.
  explicit Only(std::string_view options);

  bool takes_all() const { return ranges_.empty() && patterns_.empty(); }
  bool takes(std::uint64_t index, const Command& command) const;

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges_;  // with both ends
  std::vector<std::string> patterns_;
};

// For options that take none of a trace's commands.
UsageError names_nothing(std::string_view options, std::uint64_t commands);

// Throws UsageError if there is none with that number.
Step step_at(Reader reader, std::uint64_t index);

}  // namespace refcl::trace
