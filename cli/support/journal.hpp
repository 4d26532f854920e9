// The command's end of support/journal.hpp: a temporary file that the application's processes write to.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/support/variables.hpp"
#include "support/journal.hpp"

namespace refcl::cli {

class Journal {
 public:
  struct Contents {
    bool has_context = false;
    bool has_recording_stopped = false;
    std::size_t hangs_found = 0;
    std::size_t hangs_explained = 0;
    std::size_t errors = 0;
    std::size_t warnings = 0;
    std::vector<std::string> findings;  // a JSON object each
  };

  // Names the file in the variables. Throws UsageError if it cannot be made.
  explicit Journal(Variables& variables, std::string_view variable = kJournalVariable);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  Contents read() const;

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace refcl::cli
