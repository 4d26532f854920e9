// Makes the kernel of a seed: a random subset of the features, a range, and a well-defined kernel that uses them.
#pragma once

#include "oracle/fuzz/kernels/kernel.hpp"
#include "oracle/fuzz/target.hpp"

namespace refcl::fuzz {

Kernel generate_kernel(std::uint64_t seed, const Target& target);

}  // namespace refcl::fuzz
