// The cache's files: private to one user, shared by any number of processes, and bounded in size.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/cache/digest.hpp"

namespace refcl::compiler::cache {

// Holds no lock and keeps nothing open, so a process may fork or die, and the folder may be deleted, at any time.
// What cannot be read is missing, and what cannot be written is dropped.
class Folder {
 public:
  static constexpr std::uint64_t kDefaultCapacity = std::uint64_t{512} << 20;

  // The files are in a folder of this user's own inside `path`. Both are made by the first write.
  explicit Folder(std::string path, std::uint64_t capacity = kDefaultCapacity);

  std::optional<std::string> read(const Digest& key) const;

  // Replaces the file in one step. Makes room by removing those that were read or written longest ago.
  void write(const Digest& key, std::string_view bytes) const;

 private:
  std::string own_path() const;
  std::uint64_t largest_file() const { return capacity_ / 8; }

  std::string path_;
  std::uint64_t capacity_;
};

}  // namespace refcl::compiler::cache
