// The series of experiments with a kernel's arithmetic: first those that may show a value to be allowed, and then those
// that a value must lie beyond to be a fault.
#pragma once

#include "oracle/judge/comparison.hpp"
#include "oracle/judge/experiments.hpp"

namespace refcl::oracle {

// The bits of all operations whose rounding may vary, whatever the order of the work-items.
std::uint32_t inexact_operations();

// Stops as soon as the comparison needs no more.
void try_legal_rounding(Experiments& experiments, Comparison& comparison, bool may_flush_denormals);
void try_doubtful_rounding(Experiments& experiments, Comparison& comparison);

}  // namespace refcl::oracle
