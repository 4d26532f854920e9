// The folder that sources are written to. A name depends only on the text, so all processes and runs agree on it.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace refcl::compiler::sources {

// Thread-safe. If a file cannot be written, it says so once, and the call returns no path.
class DumpFolder {
 public:
  explicit DumpFolder(std::filesystem::path path) : path_(std::move(path)) {}

  // As KERNEL-HASH.cl, after its first kernel.
  std::optional<std::string> write_program(std::string_view text) const;

  // As HASH/NAME, for a text that the program has given a name, by which a debugger can then find it.
  std::optional<std::string> write_named(std::string_view name, std::string_view text) const;

  // Adds a line to KERNEL-HASH.options, unless it is there.
  void add_options(const std::string& program_path, std::string_view options) const;

  // Whether the file's name is one that the functions above give, in any folder.
  static bool is_dump(const std::filesystem::path& file);

 private:
  std::optional<std::string> write(const std::filesystem::path& file, std::string_view text) const;

  const std::filesystem::path path_;
  mutable std::atomic<bool> has_warned_ = false;
};

}  // namespace refcl::compiler::sources
