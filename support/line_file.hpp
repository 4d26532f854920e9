// A file that several processes append lines to. A line is in the file, whole, when the call returns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/output_file.hpp"

namespace refcl {

class LineFile {
 public:
  // Creates the file if need be. If it cannot be written, says so once on standard error and does nothing more.
  explicit LineFile(std::string path);

  // Returns where the line ends, if the file has places.
  std::optional<std::uint64_t> append(std::string_view line);

  // Changes the text before `end` to other text of the same length, if it is still there.
  void replace(std::uint64_t end, std::string_view old_text, std::string_view new_text);

  // Whether another process holds a lock on the file, as the `refcl` command does on a journal that it follows.
  bool is_locked();

 private:
  void give_up();

  OutputFile appending_;
  std::optional<OutputFile> rewriting_;  // Linux appends through the other one wherever it is told to write
  bool has_given_up_ = false;
};

}  // namespace refcl
