// A JSON array that grows by one element at a time, and that the processes of one run share.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/output_file.hpp"

namespace refcl {

// Not thread-safe.
class TimelineFile {
 public:
  // Starts the file afresh, unless another process has it open, or one under the same `refcl` command began it.
  // If it cannot be written, says so once.
  explicit TimelineFile(std::string path);

  // One element, or several with commas between them.
  void append(std::string_view elements);

 private:
  void give_up();

  std::optional<OutputFile> file_;  // none after a failure
  const std::string opening_;
};

}  // namespace refcl
