// The rules for a launch's sizes, and the work-group size that is chosen when the application gives none.
#pragma once

#include <array>

#include "compiler/abi/launch.hpp"
#include "compiler/abi/long_side.hpp"
#include "compiler/module.hpp"
#include "runtime/profile/profile.hpp"

namespace refcl {

// As the application gave it. Each pointer may be null.
struct NdRange {
  cl_uint dimensions;
  const std::size_t* offset;
  const std::size_t* global;
  const std::size_t* local;
};

// What decides the groups, apart from the application and the profile.
struct Grouping {
  std::optional<std::uint64_t> draw;  // from the schedule: picks a missing local size among all that are legal
  // If not 0, a kernel that cannot tell how its work-items are grouped gets the groups that suit vectors and this many
  // threads, whatever the application asked for.
  unsigned threads = 0;
};

// A launch with its sizes filled in. If a global size is zero, so is the number of groups. Throws the
// specification's errors.
abi::Launch plan_launch(const NdRange& range, const compiler::Kernel& kernel, const Profile& profile,
                        const Grouping& grouping);

// Whether plan_launch may ignore the local size that the launch is said to have.
bool may_regroup(const NdRange& range, const compiler::Kernel& kernel, const Profile& profile,
                 const Grouping& grouping);

// Gives a launch that may be regrouped the groups that its code runs best in, if the global size allows any.
void lengthen_groups(abi::Launch& launch, abi::LongSide side, const Profile& profile);

// Depends on nothing but its arguments, so that every host gives the same bits. Unless `must_divide`, an awkward global
// size gets a shorter last group in x.
std::array<std::uint64_t, 3> default_local_size(const std::array<std::uint64_t, 3>& global, const Profile& profile,
                                                bool must_divide);

}  // namespace refcl
