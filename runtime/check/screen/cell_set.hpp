// The cells of a storage that one thread has touched in one way: a bitmap with pages only where it has members.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/check/footprint/byte_set.hpp"

namespace refcl::check::screen {

class CellSet {
 public:
  static constexpr std::uint64_t kWordSize = 64;

  explicit CellSet(std::uint64_t cell_count = 0) : page_count_(cell_count / kWordSize / kPageSize + 1) {}

  // Bit b of word w stands for cell 64 * w + b. Throws std::bad_alloc.
  std::uint64_t& word(std::uint64_t index) {
    Page* page = index / kPageSize < pages_.size() ? pages_[index / kPageSize] : nullptr;
    return (page != nullptr ? *page : add_page(index / kPageSize))[index % kPageSize];
  }

  void add(const CellSet& other);
  ByteSet bytes(unsigned cell_shift);

 private:
  static constexpr std::uint64_t kPageSize = 128;
  using Page = std::array<std::uint64_t, kPageSize>;

  Page& add_page(std::uint64_t number);

  std::uint64_t page_count_;
  std::vector<Page*> pages_;  // by number; empty until there is one
  std::vector<std::pair<std::uint64_t, std::unique_ptr<Page>>> used_pages_;
};

}  // namespace refcl::check::screen
