// shuffle and shuffle2 between all pairs of sizes, with masks whose spare bits are set at random.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/compiler/builtins/scalar_type.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

constexpr std::size_t kCount = 256;

void expect_shuffles(const ScalarType& type, std::size_t from, std::size_t to) {
  const ScalarType index = type.integer(false);
  const Program program(kEnableHalf + fmt::format(R"(
    kernel void shuffles(global {0}{2}* in, global {1}{3}* masks, global {0}{3}* of_one, global {0}{3}* of_two) {{
      const size_t i = get_global_id(0);
      of_one[i] = shuffle(in[0], masks[i]);
      of_two[i] = shuffle2(in[0], in[1], masks[i]);
    }})",
                                                  type.name, index.name, from, to));
  const Values in = type.random(2 * from, 1), masks = index.random(kCount, 2);
  Bytes of_one(kCount * type.size()), of_two = of_one;
  program.run("shuffles", {{kCount / to}}, type.encode(in), index.encode(masks), of_one, of_two);

  const auto picked_among = [&](std::size_t count) {
    Values picked;
    for (const Value mask : masks) picked.push_back(in[index.to_bits(mask) % count]);
    return picked;
  };
  EXPECT_EQ(difference(type.decode(of_one), picked_among(from)), "");
  EXPECT_EQ(difference(type.decode(of_two), picked_among(2 * from)), "");
}

TEST(Shuffles, UseOnlyTheLowBitsOfEachIndex) {
  std::size_t turn = 0;
  for (const std::size_t from : {2, 4, 8, 16}) {
    for (const std::size_t to : {2, 4, 8, 16}) {
      const ScalarType& type = kAllTypes[turn++ % kAllTypes.size()];
      SCOPED_TRACE(fmt::format("{0}{1} to {0}{2}", type.name, from, to));
      expect_shuffles(type, from, to);
    }
  }
}

}  // namespace
}  // namespace refcl::test
