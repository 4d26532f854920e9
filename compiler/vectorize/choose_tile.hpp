// The search, among the tiles that fit a work-group, for the one with the lowest estimated cost.
#pragma once

#include "compiler/vectorize/structure.hpp"
#include "compiler/vectorize/vectorize.hpp"

namespace refcl::compiler::vectorize {

// The group's sides, with the one that the lanes follow first.
using Sides = std::array<Specialization::Side, 2>;

// In machine instructions. Beyond it compiling would take seconds, and the code stays scalar.
inline constexpr double kLargestSize = 40000;

// The cycles for a work-item in a tile of one register, idle lanes counted. It serves to compare directions.
double cycles_in_one_register(const Structure& structure, const Simd& simd, const Specialization::Side& side);

struct Choice {
  Tile tile;
  double cycles;
};

// Nothing if no tile is expected to beat `scalar_cycles`, or there is no room for one.
std::optional<Choice> choose_tile(const Structure& structure, const Request& request, const Sides& sides,
                                  unsigned row_length, double scalar_cycles, std::uint64_t private_size);

}  // namespace refcl::compiler::vectorize
