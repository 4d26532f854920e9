// Regions, sets of bytes and the two copies of SVM, each against a plain model.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "runtime/check/footprint/byte_set.hpp"
#include "runtime/core/svm/second_copy.hpp"
#include "runtime/storage/region.hpp"

namespace refcl {
namespace {

Region random_region(std::mt19937& random, std::byte* memory) {
  Region region = {memory + random() % 64, {1 + random() % 4, 1 + random() % 4, 1 + random() % 3}};
  region.row_pitch = region.extent[0] + random() % 5;
  region.slice_pitch = region.extent[1] * region.row_pitch + random() % 9;
  return region;
}

std::set<const std::byte*> bytes_in(const Region& region) {
  std::set<const std::byte*> bytes;
  region.for_each_row([&](size_t y, size_t z) {
    for (size_t x = 0; x < region.extent[0]; ++x) bytes.insert(region.row(y, z) + x);
  });
  return bytes;
}

TEST(Region, OverlapsExactlyWhenAByteIsInBoth) {
  std::mt19937 random(1);
  std::array<std::byte, 256> memory;
  std::array<int, 2> outcomes = {};
  for (int round = 0; round < 5000; ++round) {
    const Region a = random_region(random, memory.data());
    const Region b = random_region(random, memory.data());
    const auto in_b = bytes_in(b);
    const bool expected = std::ranges::any_of(bytes_in(a), [&](const std::byte* byte) { return in_b.contains(byte); });
    ASSERT_EQ(overlap(a, b), expected) << "round " << round;
    ++outcomes[expected ? 1 : 0];
  }
  EXPECT_THAT(outcomes, testing::Each(testing::Gt(500)));
}

TEST(Region, FillRepeatsThePatternAndStopsAtTheEnd) {
  constexpr size_t kSize = 12 * 3000;
  const std::string_view pattern = "twelve bytes";
  std::string memory(kSize + 1, '.');
  fill(Region::linear(memory.data(), kSize), reinterpret_cast<const std::byte*>(pattern.data()), pattern.size());
  for (size_t i = 0; i < kSize; ++i) ASSERT_EQ(memory[i], pattern[i % pattern.size()]) << i;
  EXPECT_EQ(memory.back(), '.');
}

TEST(ByteSet, AgreesWithASetOfNumbers) {
  std::mt19937 random(2);
  const auto make = [&](std::set<size_t>& model) {
    check::ByteSet bytes;
    for (size_t pieces = random() % 4; pieces != 0; --pieces) {
      const size_t begin = random() % 400;
      const size_t end = begin + random() % 140;
      bytes.add(begin, end);
      for (size_t i = begin; i < end; ++i) model.insert(i);
    }
    return bytes;
  };
  for (int round = 0; round < 300; ++round) {
    std::set<size_t> in_a;
    std::set<size_t> in_b;
    const check::ByteSet a = make(in_a);
    const check::ByteSet b = make(in_b);
    check::ByteSet either = a;
    either.add(b);
    check::ByteSet only_a = a;
    only_a.remove(b);
    const check::ByteSet both = a.common_with(b);
    for (size_t i = 0; i < 600; ++i) {
      ASSERT_EQ(either.contains(i), in_a.contains(i) || in_b.contains(i));
      ASSERT_EQ(only_a.contains(i), in_a.contains(i) && !in_b.contains(i));
      ASSERT_EQ(both.contains(i), in_a.contains(i) && in_b.contains(i));
    }
    ASSERT_EQ(a.empty(), in_a.empty());
    if (a.empty()) continue;
    EXPECT_THAT(*a.summary(), testing::FieldsAre(*in_a.begin(), *in_a.rbegin(), in_a.size()));
  }
}

class TwoCopies : public testing::Test {
 protected:
  Ref<Mapping> map(size_t begin, size_t size, cl_map_flags flags) {
    const Region region = Region::linear(&address_[begin], size);
    auto mapping = make_ref<Mapping>(nullptr, region, region.start, flags);
    copy_.map(mapping);
    return mapping;
  }

  std::string seen_by_a_command(bool is_argument = true) {
    copy_.enter(is_argument);
    std::string seen = address_;
    copy_.leave();
    return seen;
  }

  std::string address_ = "hhhh";
  std::string device_ = "dddd";
  SecondCopy copy_{reinterpret_cast<std::byte*>(address_.data()), Storage::borrow(device_.data(), 4)};
};

TEST_F(TwoCopies, HostSeesTheDevicesBytesOnlyThroughAMapping) {
  EXPECT_EQ(seen_by_a_command(), "dddd");
  EXPECT_EQ(address_, "hhhh");
  map(1, 2, CL_MAP_READ);
  EXPECT_EQ(address_, "hddh");
}

TEST_F(TwoCopies, HostsChangesArriveAtTheUnmap) {
  const Ref<Mapping> mapping = map(0, 4, CL_MAP_WRITE);
  address_[0] = 'x';
  EXPECT_EQ(seen_by_a_command(), "dddd");
  copy_.unmap(mapping);
  EXPECT_EQ(seen_by_a_command(), "xddd");
}

TEST_F(TwoCopies, HostMayWorkInAMappedPartWhileACommandUsesTheRest) {
  const Ref<Mapping> mapping = map(0, 2, CL_MAP_WRITE);
  copy_.enter(true);
  address_[0] = 'x';
  address_[3] = 'k';
  copy_.unmap(mapping);
  EXPECT_EQ(address_, "xddk");
  map(2, 1, CL_MAP_READ);
  copy_.leave();
  EXPECT_EQ(address_, "xddh");
  EXPECT_EQ(seen_by_a_command(), "xddk");
}

}  // namespace
}  // namespace refcl
