// The rules for a launch's sizes, and the work-group size that is chosen when the application gives none.
#pragma once

#include <array>

#include "compiler/abi/launch.hpp"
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

// A launch with its sizes filled in. If a global size is zero, so is the number of groups. Throws the
// specification's errors. A number from the schedule picks the local size among all that are legal.
abi::Launch plan_launch(const NdRange& range, const compiler::Kernel& kernel, const Profile& profile,
                        std::optional<std::uint64_t> draw);

// Divides the global size, and depends on nothing but it and the profile, so that every host gives the same bits.
std::array<std::uint64_t, 3> default_local_size(const std::array<std::uint64_t, 3>& global, const Profile& profile);

}  // namespace refcl
