// A generated kernel as a command of a trace, which the judge, the replay and the reducer take.
#pragma once

#include "oracle/fuzz/kernels/kernel.hpp"
#include "oracle/reduce/candidate.hpp"

namespace refcl::fuzz {

oracle::Candidate launch_of(const Kernel& kernel, const trace::Device& device);

}  // namespace refcl::fuzz
