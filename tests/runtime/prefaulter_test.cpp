#include "runtime/exec/prefaulter.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "support/immortal.hpp"

namespace refcl {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kSize = std::size_t{5} << 20;

std::size_t resident_pages(const Storage& storage) {
  std::vector<unsigned char> pages(storage.size() / kPage);
  EXPECT_EQ(mincore(storage.data(), storage.size(), pages.data()), 0);
  return std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; });
}

class Prefaulting : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!DeviceMemory::is_in_range(Storage::allocate(kSize, kPage)->data()))
      GTEST_SKIP() << "a sanitizer has taken device memory's addresses, and no others are prefaulted";
  }
};

TEST_F(Prefaulting, BacksEveryPageAndKeepsWhatWasWritten) {
  static Immortal<Prefaulter> prefaulter(kSize);
  const Ref<Storage> storage = Storage::allocate(kSize, kPage);
  ASSERT_EQ(resident_pages(*storage), 0U);
  storage->data()[kSize - 1] = std::byte{7};
  ASSERT_TRUE(prefaulter->add(*storage));
  while (resident_pages(*storage) != kSize / kPage) std::this_thread::yield();
  EXPECT_EQ(std::count(storage->data(), storage->data() + kSize, std::byte{0}), kSize - 1);
  EXPECT_EQ(storage->data()[kSize - 1], std::byte{7});
}

TEST_F(Prefaulting, KeepsToItsBudgetWhileStorageIsAlive) {
  static Immortal<Prefaulter> prefaulter(2 * kSize - 1);
  Ref<Storage> first = Storage::allocate(kSize, kPage);
  const Ref<Storage> second = Storage::allocate(kSize, kPage);
  EXPECT_TRUE(prefaulter->add(*first));
  EXPECT_FALSE(prefaulter->add(*second));
  first = nullptr;
  EXPECT_TRUE(prefaulter->add(*second));
}

TEST_F(Prefaulting, LeavesPoolsAlone) {
  static Immortal<Prefaulter> prefaulter(4 * Prefaulter::kLargest);
  EXPECT_FALSE(prefaulter->add(*Storage::allocate(Prefaulter::kLargest + 1, kPage)));
}

}  // namespace
}  // namespace refcl
