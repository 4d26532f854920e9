#include "runtime/storage/region.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace refcl {
namespace {

std::uintptr_t address(const std::byte* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// Whether `region` has a byte in [begin, end). Rows ascend, so only the last one that starts before `end` can tell.
bool touches(const Region& region, std::uintptr_t begin, std::uintptr_t end) {
  if (end <= address(region.start)) return false;
  const auto last_index = [](std::size_t offset, std::size_t count, std::size_t pitch) {
    return count == 1 ? 0 : std::min(offset / pitch, count - 1);
  };
  const std::size_t offset = end - 1 - address(region.start);
  const std::size_t z = last_index(offset, region.extent[2], region.slice_pitch);
  const std::size_t y = last_index(offset - z * region.slice_pitch, region.extent[1], region.row_pitch);
  return address(region.row(y, z)) + region.extent[0] > begin;
}

bool is_contiguous(const Region& region) {
  return region.span() == region.extent[0] * region.extent[1] * region.extent[2];
}

void fill_bytes(std::byte* start, std::size_t size, const std::byte* pattern, std::size_t pattern_size) {
  if (std::all_of(pattern, pattern + pattern_size, [&](std::byte value) { return value == pattern[0]; })) {
    std::memset(start, static_cast<int>(pattern[0]), size);
    return;
  }
  // The filled part doubles until it is a block that stays in the first-level cache.
  constexpr std::size_t kBlock = 8192;
  std::memcpy(start, pattern, pattern_size);
  std::size_t block = pattern_size;
  for (std::size_t done = pattern_size; done < size;) {
    const std::size_t step = std::min(block, size - done);
    std::memcpy(start + done, start, step);
    done += step;
    if (block < kBlock) block = done;
  }
}

}  // namespace

bool overlap(const Region& a, const Region& b) {
  if (a.extent[0] == 0 || b.extent[0] == 0 || !touches(b, address(a.start), address(a.start) + a.span())) return false;
  bool found = false;
  a.for_each_row([&](std::size_t y, std::size_t z) {
    found = found || touches(b, address(a.row(y, z)), address(a.row(y, z)) + a.extent[0]);
  });
  return found;
}

// A transfer between a CL_MEM_USE_HOST_PTR object and its own host memory is legal, hence memmove.
void copy(const Region& from, const Region& to) {
  if (from.extent[0] == 0) return;
  if (is_contiguous(from) && is_contiguous(to)) {
    std::memmove(to.start, from.start, from.span());
    return;
  }
  from.for_each_row([&](std::size_t y, std::size_t z) { std::memmove(to.row(y, z), from.row(y, z), from.extent[0]); });
}

void fill(const Region& region, const std::byte* pattern, std::size_t pattern_size) {
  if (region.extent[0] == 0) return;
  region.for_each_row(
      [&](std::size_t y, std::size_t z) { fill_bytes(region.row(y, z), region.extent[0], pattern, pattern_size); });
}

}  // namespace refcl
