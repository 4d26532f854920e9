// The kinds of finding, by the names that REFCL_CHECK, reports and suppressions use.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace refcl {

enum class FindingKind : std::uint8_t {
  out_of_bounds,
  misaligned,
  access_flags,
  data_race,
  barrier_divergence,
  uninitialized,
  undefined_result,
  image_misuse,
  invalid_argument,
  unfinished_copy,
  aliasing,
  command_race,
  mapped_access,
  host_pointer,
  undeclared_svm,
  stale_handle,
  leak,
  api_error,
};

inline constexpr std::array<std::string_view, 18> kFindingKindNames = {
    "out-of-bounds",
    "misaligned",
    "access-flags",
    "data-race",
    "barrier-divergence",
    "uninitialized",
    "undefined-result",
    "image-misuse",
    "invalid-argument",
    "unfinished-copy",
    "aliasing",
    "command-race",
    "mapped-access",
    "host-pointer",
    "undeclared-svm",
    "stale-handle",
    "leak",
    "api-error",
};

constexpr std::string_view name_of(FindingKind kind) { return kFindingKindNames[static_cast<std::size_t>(kind)]; }

constexpr std::optional<FindingKind> finding_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kFindingKindNames, name);
  if (found == kFindingKindNames.end()) return std::nullopt;
  return static_cast<FindingKind>(found - kFindingKindNames.begin());
}

class FindingKinds {
 public:
  static constexpr FindingKinds all() {
    FindingKinds kinds;
    kinds.bits_ = (1U << kFindingKindNames.size()) - 1;
    return kinds;
  }

  constexpr void add(FindingKind kind) { bits_ |= bit(kind); }
  constexpr bool has(FindingKind kind) const { return (bits_ & bit(kind)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

  // Whether a check needs the bytes that each command touches.
  constexpr bool need_footprints() const {
    return has(FindingKind::command_race) || has(FindingKind::mapped_access) || has(FindingKind::host_pointer) ||
           has(FindingKind::undeclared_svm);
  }

  // Whether a check needs to know who last used each byte in a launch.
  constexpr bool need_access_history() const {
    return has(FindingKind::data_race) || has(FindingKind::aliasing) || has(FindingKind::image_misuse);
  }

 private:
  static constexpr unsigned bit(FindingKind kind) { return 1U << static_cast<unsigned>(kind); }

  unsigned bits_ = 0;
};

}  // namespace refcl
