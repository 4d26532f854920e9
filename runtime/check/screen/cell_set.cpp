#include "runtime/check/screen/cell_set.hpp"

#include "runtime/check/screen/cells.hpp"

namespace refcl::check::screen {

CellSet::Page& CellSet::add_page(std::uint64_t number) {
  pages_.resize(page_count_);
  pages_[number] = used_pages_.emplace_back(number, std::make_unique<Page>()).second.get();
  return *pages_[number];
}

void CellSet::add(const CellSet& other) {
  for (const auto& [number, page] : other.used_pages_) {
    std::uint64_t* words = &word(number * kPageSize);
    for (const std::uint64_t bits : *page) *words++ |= bits;
  }
}

ByteSet CellSet::bytes(unsigned cell_shift) {
  static_assert(kWordSize == ByteSet::kWordSize);
  const unsigned cell_size = 1U << cell_shift;
  const unsigned cells_in_word = ByteSet::kWordSize >> cell_shift;
  ByteSet bytes;
  const auto append = [&](std::uint64_t index, std::uint64_t cells) {
    if (cells == 0 || cells == low_bits(kWordSize)) return bytes.append(index * cell_size, cell_size, cells);
    for (unsigned part = 0; part < cell_size; ++part) {
      std::uint64_t bits = 0;
      all_runs_of(cells >> part * cells_in_word & low_bits(cells_in_word), [&](unsigned first, unsigned count) {
        bits |= low_bits(count * cell_size) << first * cell_size;
        return true;
      });
      bytes.append(index * cell_size + part, 1, bits);
    }
  };
  std::ranges::sort(used_pages_, {}, [](const auto& page) { return page.first; });
  for (const auto& [number, page] : used_pages_) {
    for (std::uint64_t index = 0; index < kPageSize; ++index) append(number * kPageSize + index, (*page)[index]);
  }
  return bytes;
}

}  // namespace refcl::check::screen
