// Tries tiles from one register upwards. A larger one must be enough faster to justify its compile time.
#include "compiler/vectorize/choose_tile.hpp"

#include <limits>

#include "compiler/vectorize/cost_model.hpp"

namespace refcl::compiler::vectorize {
namespace {

constexpr unsigned kMostRows = 4;

// Beyond this many machine instructions, a tile is not made larger than a register.
constexpr double kGenerousSize = 3000;
constexpr unsigned kMostForks = 500;
constexpr double kLargestSpill = 32 << 10;

// Larger code must be estimated to take no more than this part of the time.
constexpr double kWorthwhile = 0.93;

// How much longer a whole row takes than it would if no lane were ever idle.
double waste(const Tile& tile, const Specialization::Side& side) {
  constexpr double kCostOfMask = 1.1;
  if (side.multiple % tile.width == 0) return 1;
  // The true length is over half of side.length, and more than that if side.length is at its limit.
  return kCostOfMask * (1 + 0.25 * tile.width / side.length);
}

}  // namespace

double cycles_in_one_register(const Structure& structure, const Simd& simd, const Specialization::Side& side) {
  if (side.length < kNarrowestTile) return std::numeric_limits<double>::infinity();
  const Tile tile{.width = std::min(simd.words(), side.length)};
  return CostModel(structure, simd).of(tile).cycles * waste(tile, side);
}

std::optional<Choice> choose_tile(const Structure& structure, const Request& request, const Sides& sides,
                                  unsigned row_length, double scalar_cycles, std::uint64_t private_size) {
  const auto has_room = [&](const Tile& tile, const Cost& cost) {
    return private_size * tile.items() <= request.stack_budget && cost.size <= kLargestSize &&
           cost.forks <= kMostForks && cost.stack <= kLargestSpill;
  };
  const CostModel model(structure, request.simd, row_length);
  const unsigned most_rows = std::min(sides[1].multiple, kMostRows);
  if (request.lanes != 0) {
    const unsigned width = std::clamp(llvm::bit_floor(request.lanes), kNarrowestTile, kLargestTile);
    const Tile tile{width, std::min(most_rows, kLargestTile / width), request.sub_group_size != 0};
    return has_room(tile, model.of(tile)) ? std::optional(Choice{tile, 0}) : std::nullopt;
  }

  std::optional<Choice> best;
  double streaming = 0;
  const unsigned narrowest = std::min(request.simd.words(), sides[0].length);
  for (unsigned items = narrowest; items >= kNarrowestTile && items <= kLargestTile; items *= 2) {
    // Where memory is the limit, a wider tile gains nothing, and the order of its loads upsets the prefetcher.
    if (best && best->cycles < 0.75 * streaming) break;
    double to_beat = (best ? best->cycles : scalar_cycles) * kWorthwhile;
    for (Tile tile{items, 1}; tile.width >= narrowest && tile.rows <= most_rows; tile.width /= 2, tile.rows *= 2) {
      if (tile.width > sides[0].length) continue;
      const Cost cost = model.of(tile);
      const double cycles = cost.cycles * waste(tile, sides[0]);
      if (!has_room(tile, cost) || (items > narrowest && cost.size > kGenerousSize)) return best;
      if (cycles >= to_beat) continue;
      best = {tile, cycles};
      to_beat = cycles;
      streaming = cost.streaming;
    }
  }
  return best;
}

}  // namespace refcl::compiler::vectorize
