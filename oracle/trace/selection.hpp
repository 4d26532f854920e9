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

  bool takes_all() const { return entries_.empty(); }
  bool takes(std::uint64_t index, const Command& command) const;

  // Throws UsageError if an option takes no command, unless the trace is empty or damaged.
  void require_each_in(Reader reader) const;

 private:
  struct Entry {
    bool takes(std::uint64_t index, const Command& command) const;

    std::string text;
    std::optional<std::pair<std::uint64_t, std::uint64_t>> range;  // with both ends; without one, it is a pattern
  };

  std::vector<Entry> entries_;
};

// Throws UsageError if there is none with that number.
Step step_at(Reader reader, std::uint64_t index);

}  // namespace refcl::trace
