// The places where running commands may be changing what the host can see. A change there is not the application's.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "runtime/check/host/happens_before.hpp"
#include "runtime/storage/region.hpp"

namespace refcl::check {

class HostWrites {
 public:
  void begin(const Step& step, std::vector<Region> regions) { by_step_.emplace(&step, std::move(regions)); }

  std::vector<Region> end(const Step& step) {
    auto entry = by_step_.extract(&step);
    return entry ? std::move(entry.mapped()) : std::vector<Region>();
  }

  bool touch(const Region& region) const {
    return std::ranges::any_of(by_step_, [&](const auto& entry) {
      return std::ranges::any_of(entry.second, [&](const Region& written) { return overlap(region, written); });
    });
  }

 private:
  std::map<const Step*, std::vector<Region>> by_step_;
};

}  // namespace refcl::check
