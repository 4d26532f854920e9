#include "runtime/check/host/foreign_memory.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace refcl::check {
namespace {

constexpr std::size_t kPiece = std::size_t{64} << 10;

bool is_mapped(const std::byte* start, std::size_t size) {
  const auto skew = reinterpret_cast<std::uintptr_t>(start) % static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  return msync(const_cast<std::byte*>(start - skew), size + skew, MS_ASYNC) == 0 || errno != ENOMEM;
}

}  // namespace

// The kernel does the reading, so a page that goes away meanwhile gives an error and not a fault.
bool read_foreign(const std::byte* from, std::byte* to, std::size_t size) {
  while (size != 0) {
    const iovec source = {const_cast<std::byte*>(from), size};
    const iovec target = {to, size};
    const ssize_t count = process_vm_readv(getpid(), &target, 1, &source, 1, 0);
    if (count < 0 && errno != EFAULT) break;  // some sandboxes forbid the call
    if (count <= 0) return false;
    from += count;
    to += count;
    size -= static_cast<std::size_t>(count);
  }
  if (size == 0) return true;
  if (!is_mapped(from, size)) return false;
  std::memcpy(to, from, size);
  return true;
}

std::optional<std::uint64_t> hash_foreign(const Region& region) {
  std::vector<std::byte> piece(std::min(kPiece, region.extent[0]));
  std::optional<std::uint64_t> hash = 0;
  region.for_each_row([&](std::size_t y, std::size_t z) {
    for (std::size_t done = 0; hash && done < region.extent[0]; done += kPiece) {
      const std::size_t size = std::min(kPiece, region.extent[0] - done);
      const bool is_there = read_foreign(region.row(y, z) + done, piece.data(), size);
      hash = is_there ? std::optional(XXH3_64bits_withSeed(piece.data(), size, *hash)) : std::nullopt;
    }
  });
  return hash;
}

}  // namespace refcl::check
