#include "runtime/exec/bulk_bytes.hpp"

#include <algorithm>

namespace refcl {
namespace {

constexpr std::size_t kMostSmallBytes = std::size_t{64} << 10;
constexpr std::size_t kLeastSharedBytes = std::size_t{1} << 20;
constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

std::size_t bytes_in(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

// A range of slices, of rows, or of bytes in the only row.
struct Piece {
  std::size_t dimension;
  std::size_t begin;
  std::size_t end;

  Region of(Region region) const {
    region.start += begin * Extent{1, region.row_pitch, region.slice_pitch}[dimension];
    region.extent[dimension] = end - begin;
    return region;
  }
};

// Cuts along the outermost dimension that has more than one layer, and never inside an element.
template <class Visit>
void for_each_piece(Workers& workers, const Extent& extent, std::size_t element_size, Visit&& visit) {
  const std::size_t dimension = extent[2] > 1 ? 2 : extent[1] > 1 ? 1 : 0;
  const std::size_t layers = extent[dimension];
  const std::size_t step = dimension == 0 ? kPieceBytes / element_size * element_size
                                          : std::max<std::size_t>(1, kPieceBytes / (bytes_in(extent) / layers));
  LoopOf loop([&](std::uint64_t begin, std::uint64_t end) {
    visit(Piece{dimension, begin * step, std::min(end * step, layers)});
  });
  workers.parallel_for((layers + step - 1) / step, loop);
}

}  // namespace

bool is_small(const Region& region) {
  constexpr std::size_t kBytesForTheCostOfARow = 64;
  const auto [row_size, rows, slices] = region.extent;
  return (row_size + kBytesForTheCostOfARow) * rows * slices <= kMostSmallBytes;
}

void copy(Workers& workers, const Region& from, const Region& to) {
  if (bytes_in(from.extent) < kLeastSharedBytes || overlap(from, to)) return copy(from, to);
  for_each_piece(workers, from.extent, 1, [&](const Piece& piece) { copy(piece.of(from), piece.of(to)); });
}

void fill(Workers& workers, const Region& region, const std::byte* pattern, std::size_t pattern_size) {
  if (bytes_in(region.extent) < kLeastSharedBytes) return fill(region, pattern, pattern_size);
  for_each_piece(workers, region.extent, pattern_size,
                 [&](const Piece& piece) { fill(piece.of(region), pattern, pattern_size); });
}

}  // namespace refcl
