// A fault as the running kernel meets it: plain numbers, which become a finding when the launch ends.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <tuple>

#include "runtime/check/kernel/access_record.hpp"

namespace refcl::check::kernel {

struct Subject;

enum class Fault : std::uint8_t {
  out_of_bounds,       // `offset` and `size`
  bad_subscript,       // `offset` is the index, and `size` the array's length
  out_of_scope,        // of a private variable
  outside_image,       // `coordinates`
  misaligned,          // `offset`, and `size` is the alignment
  forbidden_access,    // `offset`
  race,                // `offset` and `other`
  same_value_race,     // likewise
  seed_race,           // likewise, and the first side is the seed
  lock_step_race,      // `offset` and `other`: only lock step orders them
  some_do_not_arrive,  // `offset` of `size` work-items do; `other` is one that does not, but has no site
  different_waits,     // `other`
  different_paths,     // to the same site; `other`
  unwritten_used,      // `unwritten_read`, if that is known
  derived_stored,      // `offset`, and likewise
  unassigned_stored,   // likewise
  undefined_used,      // `detail` is the hazard
  undefined_stored,    // likewise, and `offset`
  image_misuse,        // `detail` is the ImageMisuse, `offset` the channel type, and `size` the function's Color
  invalid_argument,    // `detail` is the Rule, `offset` the value, and `size` the number of work-items
  varying_argument,    // `detail` is its index; `other`
  unfinished_copy,
  punned_read,     // `offset`, and `other` is the write
  unfenced_pixel,  // likewise
};

struct Side {
  SiteId site = 0;
  Actor actor;
};

struct UnwrittenRead {
  Side side;
  const Subject* subject = nullptr;
  std::uint64_t offset = 0;
};

struct Incident {
  Fault fault = Fault::out_of_bounds;
  Side side;
  const Subject* subject = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Side other = {};
  std::uint32_t detail = 0;
  std::array<double, 3> coordinates = {};
  std::optional<UnwrittenRead> unwritten_read = std::nullopt;
  std::uint64_t count = 1;
};

// Of each kind of incident, the number, and the one of the lowest work-item.
class Incidents {
 public:
  void add(const Incident& incident) {
    const auto [entry, is_new] =
        by_kind_.try_emplace({incident.side.site, incident.other.site, incident.fault, incident.detail}, incident);
    if (is_new) return;
    const std::uint64_t count = entry->second.count + incident.count;
    if (incident.side.actor < entry->second.side.actor) entry->second = incident;
    entry->second.count = count;
  }

  void add(const Incidents& others) {
    others.for_each([&](const Incident& incident) { add(incident); });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [kind, incident] : by_kind_) visit(incident);
  }

 private:
  std::map<std::tuple<SiteId, SiteId, Fault, std::uint32_t>, Incident> by_kind_;
};

}  // namespace refcl::check::kernel
