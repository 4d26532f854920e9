// Long accesses that a row of work-items has already made to memory that the launch cannot write. Such an access tells
// nothing new the next time, as when each row of a matrix product reads the same columns.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace refcl::check::screen {

class KnownRows {
 public:
  struct Row {
    bool operator==(const Row&) const = default;

    std::uint64_t lanes = 0;  // some are active, except in a free slot
    std::uint64_t address = 0;
    std::int64_t stride = 0;
    std::uint64_t size = 0;
    std::int64_t step = 0;
    std::uint64_t count = 0;
    std::uint32_t kind = 0;
  };

  // Returns false if the row is known. It may take the place of another. Throws std::bad_alloc.
  bool add(const Row& row) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    if (slots_.empty()) slots_.resize(1 << kBits);
    return std::exchange(slots_[row.address * kGoldenRatio >> (64 - kBits)], row) != row;
  }

 private:
  static constexpr unsigned kBits = 9;

  std::vector<Row> slots_;
};

}  // namespace refcl::check::screen
