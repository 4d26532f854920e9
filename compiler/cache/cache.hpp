// Results that outlive the process, each under a key made of all that it depends on.
// docs/reference/cache.md has the rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/cache/encoding.hpp"
#include "compiler/cache/folder.hpp"

namespace refcl::compiler::cache {

// An entry is its key, its contents, and a digest of both.
std::string make_entry(const Digest& key, std::string_view contents);

// None unless the bytes are a whole, undamaged entry for that key.
std::optional<std::string_view> contents_of_entry(const Digest& key, std::string_view entry);

// The place of one result. It must not outlive its cache.
class Slot {
 public:
  // One that keeps nothing.
  Slot() = default;
  Slot(const Folder& folder, const Digest& key) : folder_(&folder), key_(key) {}

  bool operator==(const Slot&) const = default;

  // After a failure the values hold anything.
  template <class... Values>
  [[nodiscard]] bool load(Values&... values) const {
    const std::optional<std::string> entry = folder_ != nullptr ? folder_->read(key_) : std::nullopt;
    const std::optional<std::string_view> contents = entry ? contents_of_entry(key_, *entry) : std::nullopt;
    return contents && decode(*contents, values...);
  }

  template <class... Values>
  void store(const Values&... values) const {
    if (folder_ != nullptr) folder_->write(key_, make_entry(key_, encode(values...)));
  }

 private:
  const Folder* folder_ = nullptr;
  Digest key_;
};

// Thread-safe. It reports no failure: whatever goes wrong with the disk only costs time.
class Cache {
 public:
  // With an empty path it keeps nothing.
  explicit Cache(std::string path);

  // For the result of the named kind that this build of refcl makes from the inputs.
  template <class... Inputs>
  Slot slot(std::string_view kind, const Inputs&... inputs) const {
    return folder_ ? Slot(*folder_, digest_of(encode(build_id_, kind, inputs...))) : Slot();
  }

 private:
  std::string_view build_id_;
  std::optional<Folder> folder_;
};

}  // namespace refcl::compiler::cache
