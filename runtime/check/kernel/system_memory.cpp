#include "runtime/check/kernel/system_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>

#include "runtime/check/host/foreign_memory.hpp"
#include "runtime/core/svm/allocations.hpp"

namespace refcl::check::kernel {
namespace {

constexpr std::uint64_t kPage = 4096;

// A chunk of glibc's heap starts with a word that is still the last chunk's, and with its size and flags.
constexpr std::uint64_t kWord = 8;
constexpr std::uint64_t kHeader = 2 * kWord;
constexpr std::uint64_t kFlags = 7;
constexpr std::uint64_t kLastIsInUse = 1;
constexpr std::uint64_t kHasOwnPages = 2;

std::uint64_t word_at(std::uint64_t address) {
  std::uint64_t word = 0;
  read_foreign(reinterpret_cast<const std::byte*>(address), reinterpret_cast<std::byte*>(&word), sizeof word);
  return word;
}

// Empty unless the sizes lead exactly to the end, which they do not under another allocator.
std::vector<std::uint64_t> walk_heap(std::uint64_t begin) {
  const auto end = reinterpret_cast<std::uint64_t>(sbrk(0));
  std::vector<std::uint64_t> chunks;
  std::vector<std::byte> piece(std::size_t{64} << 10);
  std::uint64_t piece_begin = 0;
  std::uint64_t piece_end = 0;
  for (std::uint64_t chunk = begin; chunk != end;) {
    if (chunk > end || end - chunk < kHeader) return {};
    if (chunk + kHeader > piece_end) {
      piece_begin = chunk;
      piece_end = std::min(chunk + piece.size(), end);
      if (!read_foreign(reinterpret_cast<const std::byte*>(chunk), piece.data(), piece_end - chunk)) return {};
    }
    std::uint64_t size = 0;
    std::memcpy(&size, &piece[chunk + kWord - piece_begin], sizeof size);
    size &= ~kLastIsInUse;
    if (size < 2 * kHeader || size % kHeader != 0 || size > end - chunk) return {};
    chunks.push_back(chunk);
    chunk += size;
  }
  return chunks;
}

// The application may be allocating meanwhile, so only two walks that agree count.
std::vector<std::uint64_t> chunks_of_heap(std::uint64_t begin) {
  std::vector<std::uint64_t> last = walk_heap(begin);
  for (int tries = 0; tries < 3; ++tries) {
    std::vector<std::uint64_t> next = walk_heap(begin);
    if (next == last) return next;
    last = std::move(next);
  }
  return {};
}

}  // namespace

// An array may lie across neighbours, as one does that starts in a file's data and goes on in zeros.
std::vector<SystemMemory::Pages> SystemMemory::read_pages() {
  std::vector<Pages> all;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    Span span = {};
    char dash = 0;
    char read = 0;
    std::istringstream(line) >> std::hex >> span.begin >> dash >> span.end >> read;
    const Pages pages = {span, read == 'r', line.ends_with("[heap]")};
    const bool continues = !all.empty() && all.back().span.end == span.begin &&
                           all.back().is_readable == pages.is_readable && all.back().is_heap == pages.is_heap;
    continues ? void(all.back().span.end = span.end) : all.push_back(pages);
  }
  return all;
}

// The list is read again for pages that have come since.
const SystemMemory::Pages* SystemMemory::pages_at(std::uint64_t address) {
  const auto listed = [&]() -> const Pages* {
    const auto above = std::ranges::upper_bound(pages_, address, {}, [](const Pages& pages) { return pages.span.end; });
    return above != pages_.end() && above->span.begin <= address ? &*above : nullptr;
  };
  unsigned char is_resident = 0;
  if (listed() == nullptr && mincore(reinterpret_cast<void*>(address / kPage * kPage), 1, &is_resident) == 0)
    pages_ = read_pages();
  return listed();
}

// Nothing if the address is in a chunk that is free. Small chunks wait in caches, where they look as if in use.
std::optional<SystemMemory::Span> SystemMemory::bounds_in_heap(std::uint64_t address, Span heap) {
  for (bool is_fresh = !chunks_;; is_fresh = true) {
    if (is_fresh || !chunks_) chunks_ = chunks_of_heap(heap.begin);
    const auto next = std::ranges::upper_bound(*chunks_, address - kHeader);
    if (next == chunks_->begin()) return heap;
    const std::uint64_t chunk = *std::prev(next);
    const bool is_top = next == chunks_->end();
    const bool is_unchanged =
        is_top ? chunk + (word_at(chunk + kWord) & ~kFlags) == reinterpret_cast<std::uint64_t>(sbrk(0))
               : chunk + (word_at(chunk + kWord) & ~kFlags) == *next;
    if (is_unchanged && !is_top && (word_at(*next + kWord) & kLastIsInUse) != 0)
      return Span{chunk + kHeader, *next + kWord};
    if (is_unchanged) return std::nullopt;
    if (is_fresh) return heap;
  }
}

std::optional<SystemMemory::Span> SystemMemory::bounds_at(std::uint64_t address) {
  constexpr std::uint64_t kFarthest = std::uint64_t{64} << 30;  // a sanitizer maps terabytes
  const Pages* pages = pages_at(address);
  if (pages == nullptr || !pages->is_readable) pages = pages_at(address - 1);
  if (pages == nullptr || !pages->is_readable) return std::nullopt;
  const Span span = pages->span;
  if (pages->is_heap) return bounds_in_heap(address, span);
  // A large block has pages of its own, which the system lists together with their neighbours.
  if (address % kPage == kHeader && word_at(address - kHeader) == 0) {
    const std::uint64_t size = word_at(address - kWord) - kHasOwnPages;
    if (size % kPage == 0 && size >= 32 * kPage && size - kHeader <= span.end - address)
      return Span{address, address - kHeader + size};
  }
  const std::uint64_t middle = address / kFarthest * kFarthest;
  return Span{std::max(span.begin, middle - std::min(middle, kFarthest)), std::min(span.end, middle + 2 * kFarthest)};
}

Ref<Storage> SystemMemory::find(std::uint64_t address) {
  if (DeviceMemory::is_in_range(reinterpret_cast<const void*>(address))) return nullptr;
  const std::optional<Span> span = bounds_at(address);
  if (!span) return nullptr;
  Ref<Storage>& block = blocks_[{span->begin, span->end}];
  if (block) return block;
  block = Storage::borrow(reinterpret_cast<void*>(span->begin), span->end - span->begin);
  auto& details = block->attachments().get<SvmDetails>();
  details.kind = SvmKind::system;
  details.flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  return block;
}

}  // namespace refcl::check::kernel
