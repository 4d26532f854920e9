// Large copies and fills, and where large storage lies.
#include "runtime/exec/bulk_bytes.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

#include "runtime/storage/storage.hpp"

namespace refcl {
namespace {

// Cuts a loop as finely as it can, and runs it backwards.
class FinestWorkers final : public Workers {
 public:
  void submit(Task& task) override { task.run(); }
  void parallel_for(std::uint64_t count, Loop& loop) override {
    pieces = count;
    for (; count != 0; --count) loop.run(count - 1, count);
  }

  std::uint64_t pieces = 0;
};

std::vector<std::byte> varied_bytes(std::size_t size) {
  std::vector<std::byte> bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::byte>(i % 251);
  return bytes;
}

Region in(std::vector<std::byte>& bytes, const Extent& extent, std::size_t gap) {
  return {bytes.data() + gap, extent, extent[0] + gap, (extent[0] + gap) * extent[1] + gap};
}

TEST(BulkBytes, PiecesMakeUpTheSameResultAsOneThread) {
  constexpr std::size_t kSize = 1'500'000;
  std::vector<std::byte> source = varied_bytes(kSize);
  for (const Extent& extent : {Extent{1'200'012, 1, 1}, Extent{1200, 1001, 1}, Extent{120, 101, 99}}) {
    FinestWorkers workers;
    std::vector<std::byte> shared(kSize);
    std::vector<std::byte> alone(kSize);
    copy(workers, in(source, extent, 3), in(shared, extent, 5));
    copy(in(source, extent, 3), in(alone, extent, 5));
    EXPECT_TRUE(shared == alone);
    fill(workers, in(shared, extent, 7), source.data(), 12);
    fill(in(alone, extent, 7), source.data(), 12);
    EXPECT_TRUE(shared == alone);
    EXPECT_GT(workers.pieces, 1U);
  }
}

TEST(BulkBytes, AnOverlappingCopyIsAMove) {
  constexpr std::size_t kSize = 2'000'000;
  std::vector<std::byte> bytes = varied_bytes(kSize + 9);
  const std::vector<std::byte> expected(bytes.begin() + 9, bytes.end());
  FinestWorkers workers;
  copy(workers, Region::linear(bytes.data() + 9, kSize), Region::linear(bytes.data(), kSize));
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), bytes.begin()));
}

TEST(Storage, LargeBlocksAreAlignedButStartAtDifferentPlacesInAPage) {
  std::set<std::uintptr_t> places;
  for (int i = 0; i < 8; ++i) {
    const Ref<Storage> storage = Storage::allocate(std::size_t{4} << 20, 128);
    const auto address = reinterpret_cast<std::uintptr_t>(storage->data());
    EXPECT_EQ(address % 128, 0U);
    EXPECT_EQ(storage->data()[storage->size() - 1], std::byte{0});
    places.insert(address % 4096);
  }
  EXPECT_EQ(places.size(), 8U);
}

}  // namespace
}  // namespace refcl
