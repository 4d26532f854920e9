// The command's end of support/journal.hpp: a temporary file that the application's processes write to.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <vector>

#include "cli/support/variables.hpp"
#include "support/findings/finding.hpp"
#include "support/journal.hpp"

namespace refcl::cli {

class Journal {
 public:
  struct Contents {
    std::vector<JournalEvent> events;
    std::vector<check::Finding> findings;

    std::size_t count(JournalEvent::Kind kind) const;
    bool has(JournalEvent::Kind kind) const { return count(kind) != 0; }
    const std::string& first_detail(JournalEvent::Kind kind) const;  // there must be such an event
  };

  // Names the file in that variable. While the journal exists, the processes leave it to the command to show findings.
  // Throws UsageError if it cannot be made.
  Journal(Variables& variables, std::string_view variable);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // What has been added since the last call.
  Contents read_new();
  Contents read_all();

 private:
  struct File {
    int descriptor;
    ino_t inode;
    off_t position = 0;
  };

  void follow(int descriptor);

  std::string path_;
  std::vector<File> files_;  // several if the application has emptied the temporary folder
};

}  // namespace refcl::cli
