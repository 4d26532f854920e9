// What legal runs may have in common in elements whose values depend on the order of atomics, and that are no records
// of a Table. Each test first learns from the runs whether its rule holds for this kernel at all.
#pragma once

#include <span>
#include <vector>

#include "oracle/judge/reference.hpp"

namespace refcl::oracle {

enum class Invariant { unknown, kept, broken };

// The ranks of those elements of one output, in one run.
using Values = std::vector<std::uint64_t>;

// Counts and sums that are shared out, as among work-groups that draw from one queue, have the same total.
Invariant test_total(std::span<const Values> legal, const Values& found, const ElementType& type);

// Offsets that are drawn from one counter leave each owner the same room, and no gap.
Invariant test_allocation(std::span<const Values> legal, const Values& found);

// What is exchanged or claimed holds one of the operands that work-items have offered it. This is by element.
std::vector<Invariant> test_offers(std::span<const Values> legal, const Values& found, const Output& output,
                                   std::span<const std::uint64_t> indices, std::span<const std::vector<Offer>> offers);

}  // namespace refcl::oracle
