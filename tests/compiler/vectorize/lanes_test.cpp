// Kernels that break a vectorizer's guesses. CTest runs them with the cost model and with tiles of forced sizes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <climits>
#include <limits>
#include <random>

#include "tests/support/kernel_runner.hpp"
#include "tests/support/zeros_before_a_gap.hpp"

namespace refcl::test {
namespace {

using ::testing::ElementsAreArray;

// Enough for vector code at the first launch.
constexpr size_t kItems = 8192;

template <class Function>
auto tabulate(size_t count, const Function& function) {
  std::vector<decltype(function(0))> values(count);
  for (size_t index = 0; index < count; ++index) values[index] = function(static_cast<int>(index));
  return values;
}

std::vector<int> counting(size_t count) {
  return tabulate(count, [](int index) { return index; });
}

// out[i] is the expression, in which in[k] is k.
std::vector<int> evaluate(const std::string& expression, int n) {
  const Program program(
      "kernel void k(global int* out, global const int* in, int n) { int i = get_global_id(0); out[i] = " + expression +
      "; }");
  std::vector<int> out(kItems);
  program.run("k", {{kItems}}, out, counting(4 * kItems), n);
  return out;
}

#define EXPECT_AS_ON_THE_HOST(expression, value) \
  EXPECT_EQ(evaluate(#expression, value),        \
            tabulate(kItems, [n = (value), in = counting(4 * kItems)](int i) -> int { return (expression); }))

using std::max;
using std::min;
using uchar = unsigned char;

TEST(Lanes, IndicesThatWrapWithinATile) {
  EXPECT_AS_ON_THE_HOST(in[(uchar)(i + n)], 3);
  EXPECT_AS_ON_THE_HOST(in[128 + (signed char)(i + n)], 5);
  EXPECT_AS_ON_THE_HOST(in[(i + n) & 127], 61);
  EXPECT_AS_ON_THE_HOST(in[i ^ n], 5);
  EXPECT_AS_ON_THE_HOST(in[i ^ n], 256);
  EXPECT_AS_ON_THE_HOST(in[i | n], 2);
  EXPECT_AS_ON_THE_HOST(in[(2 * i + n) & 1022], 61);
  EXPECT_AS_ON_THE_HOST(in[(3 * i + n) & 1022], 61);
  EXPECT_AS_ON_THE_HOST(in[(2 * i + 5) ^ n], 1);
  EXPECT_AS_ON_THE_HOST(in[(2 * i + 5) ^ n], 3);
  EXPECT_AS_ON_THE_HOST(in[(4 * i + n) & ~1020], 7);
}

TEST(Lanes, IndicesThatAreChosenAtAnEdge) {
  for (const int edge : {0, 1, 63, 64, 1000}) {
    EXPECT_AS_ON_THE_HOST(in[i == n ? i + 9 : i + 1], edge);
    EXPECT_AS_ON_THE_HOST(in[i + (i != n)], edge);
    EXPECT_AS_ON_THE_HOST(in[i == n ? 0 : i + 1], edge);
    EXPECT_AS_ON_THE_HOST(in[i % (n + 1) == 0 ? 0 : i % (n + 1) - 1], edge);
    EXPECT_AS_ON_THE_HOST(in[i > n ? i - 1 : 7], edge);
    EXPECT_AS_ON_THE_HOST(in[1000 - i == n ? 5 : 2 * i], edge);
    EXPECT_AS_ON_THE_HOST(in[i % 100 == n ? i + 99 : i + 1], edge);
    EXPECT_AS_ON_THE_HOST(in[(uchar)(i + 3) == (uchar)n ? 0 : i], edge);
  }
}

TEST(Lanes, IndicesThatAreMirroredOrTakenApart) {
  for (const int side : {1, 3, 64, 100, 1000}) {
    EXPECT_AS_ON_THE_HOST(in[i < n ? 2 * n - i : i], side);
    EXPECT_AS_ON_THE_HOST(in[max(i - n, n - i)], side);
    EXPECT_AS_ON_THE_HOST(in[i / n * (n + 1) + i % n], side);
    EXPECT_AS_ON_THE_HOST(in[9000 + i / -n + i % -n], side);
    EXPECT_AS_ON_THE_HOST(in[(i + n) / 64 * 4 + (i + n) % 64], side);
    EXPECT_AS_ON_THE_HOST(in[9000 + ((n - i) >> 6) * 8 + i], side);
    EXPECT_AS_ON_THE_HOST(in[n > 64 ? i : 9000 - i], side);
  }
  for (const int bits : {0, 3, 6, 7, 31}) EXPECT_AS_ON_THE_HOST(in[((i + 5) >> n) + i], bits);
  EXPECT_EQ(evaluate("in[abs(i - n)]", 100), tabulate(kItems, [](int i) { return std::abs(i - 100); }));
}

TEST(Lanes, IndicesFromATableThatAreNearlyARun) {
  const Program program(R"(
    kernel void k(global int* out, global const int* in, global const int* table) {
      int index = table[get_global_id(0)];
      if (index >= 0) out[index] = in[index] + 1;
    })");
  std::vector<int> table = counting(kItems);
  for (size_t place = 0; place + 1 < kItems; place += 131) std::swap(table[place], table[place + 1]);
  for (size_t place = 0; place < kItems; place += 192) table[place] = -1;
  for (size_t place = 7; place < kItems; place += 200) table[place] = INT_MIN;
  std::vector<int> expected(kItems);
  for (const int index : table) {
    if (index >= 0) expected[index] = index + 1;
  }
  std::vector<int> out(kItems);
  program.run("k", {{kItems}}, out, counting(kItems), table);
  EXPECT_EQ(out, expected);
}

TEST(Lanes, ASharedRemainderThatTheFirstLaneSkips) {
  const Program program(R"(
    kernel void k(global int* out, global const int* in, uint m, uint n) {
      int i = get_global_id(0), sum = 0;
      if (in[i] % 4 != 0) sum = in[m % n] + in[(m + 1) % n] * in[i];
      out[i] = sum;
    })");
  std::vector<int> out(kItems);
  program.run("k", {{kItems}}, out, counting(kItems), 1000U, 7U);
  EXPECT_EQ(out, tabulate(kItems, [](int i) { return i % 4 != 0 ? 1000 % 7 + 1001 % 7 * i : 0; }));
}

// A recurrence along each row, forwards or backwards, in which `in` may be `out`.
template <class T>
void expect_rows_as_on_the_host(const std::string& type, int length, int step, const std::string& in) {
  const Program program("typedef " + type + " T;\n#define STEP " + std::to_string(step) + "\n#define IN " + in + R"(
    kernel void k(global T* out, global const T* in, int n) {
      int row = get_global_id(0) * n, start = STEP > 0 ? 0 : n - 1;
      if (get_global_id(0) % 1000 == 999) return;
      for (int i = 1; i < n; ++i) out[row + start + STEP * i] = IN[row + start + STEP * i] - out[row + start + STEP * (i - 1)];
    })");
  const std::vector<T> terms = tabulate(kItems * length, [](int index) { return static_cast<T>(index % 11); });
  std::vector<T> out = tabulate(kItems * length, [](int index) { return static_cast<T>(index % 7); });
  std::vector<T> expected = out;
  for (size_t row = 0; row < kItems; ++row) {
    for (int i = 1; i < length && row % 1000 != 999; ++i) {
      const size_t place = row * length + (step > 0 ? i : length - 1 - i);
      expected[place] = (in == "in" ? terms : expected)[place] - expected[place - step];
    }
  }
  program.run("k", {{kItems}}, out, terms, length);
  EXPECT_EQ(out, expected) << type << ", rows of " << length << ", step " << step << ", from " << in;
}

TEST(Lanes, WalksAlongRowsOfAnyLength) {
  for (const int length : {1, 4, 5, 11}) expect_rows_as_on_the_host<cl_float>("float", length, 1, "in");
  expect_rows_as_on_the_host<cl_int>("int", 14, -1, "in");
  expect_rows_as_on_the_host<cl_int>("int", 14, 1, "out");
  expect_rows_as_on_the_host<cl_double>("double", 10, 1, "in");
  expect_rows_as_on_the_host<cl_long>("long", 10, -1, "out");
}

TEST(Lanes, IndicesThatAreDividedOrClamped) {
  for (const int divisor : {1, 7, 100, -100}) {
    EXPECT_AS_ON_THE_HOST(in[9000 + (i - 50) / n], divisor);
    EXPECT_AS_ON_THE_HOST(in[100 + (i - 50) % n], divisor);
  }
  EXPECT_AS_ON_THE_HOST(in[min(max(i - n, 0), 8000)], 3);
  EXPECT_AS_ON_THE_HOST(in[(i + n) >> 7], 3);
}

TEST(Lanes, StridesOfEveryKind) {
  EXPECT_AS_ON_THE_HOST(in[n - i], 8191);
  EXPECT_AS_ON_THE_HOST(in[2 * i + n] + in[3 * i] + in[4 * i + 3], 1);
  EXPECT_AS_ON_THE_HOST(in[n * i], 3);
  EXPECT_AS_ON_THE_HOST(in[n - 2 * i], 20000);
}

TEST(Lanes, AFactorOfALoopsCounterNeedNotBeOne) {
  const Program program(R"(
    kernel void k(global int* out, global const int* in, int n, int step, int offset) {
      for (int i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = in[i * step + offset];
    })");
  constexpr int kCount = 2 * kItems + 5;
  for (const int step : {1, 2, 0, -1}) {
    std::vector<int> out(kCount);
    program.run("k", {{kItems}}, out, counting(size_t{3} * kCount), kCount, step, kCount);
    EXPECT_EQ(out, tabulate(kCount, [&](int index) { return index * step + kCount; })) << step;
  }
}

TEST(Lanes, AnExpectedConditionMayFailInAnyLane) {
  EXPECT_AS_ON_THE_HOST(__builtin_expect(i < n, 1) ? in[i] : in[7 + i / 2], 1001);
  EXPECT_AS_ON_THE_HOST(__builtin_expect(n < i, 0) ? in[i / 3] : in[i], 1001);
  EXPECT_AS_ON_THE_HOST(__builtin_expect((unsigned)(i - n) < 5U, 0) ? in[i / 3] : in[i], 1001);
  EXPECT_AS_ON_THE_HOST(in[__builtin_expect((unsigned)(i - n) > 4U, 1) ? i : 0], 1001);
}

TEST(Lanes, StridedStoresLeaveTheGapsAlone) {
  for (const std::string type : {"int", "short", "char"}) {
    const Program program("kernel void k(global int* out, global " + type + R"(* data, int stage) {
      int i = get_global_id(0);
      if (stage == 0) {
        data[3 * i] = i % 100;
        data[3 * i + 2] = -7;
      }
      if (stage == 1) out[i] = data[i];
    })");
    std::vector<int> data(3 * kItems, -1);
    std::vector<int> out(3 * kItems);
    program.run("k", {{kItems}}, out, data, 0);
    program.run("k", {{3 * kItems}}, out, data, 1);
    EXPECT_EQ(out, tabulate(out.size(), [](int index) { return std::array{index / 3 % 100, -1, -7}[index % 3]; }))
        << type;
  }
}

// The last active lane's last byte is the last before a gap.
TEST(Lanes, InactiveLanesTouchNothingOfAStridedAccess) {
  constexpr int kActive = kItems - 5;
  for (const auto& [type, size] : {std::pair{"char", 1}, {"short", 2}, {"int", 4}, {"int2", 8}, {"int4", 16}}) {
    for (const int stride : {1, 2, 3, 4}) {
      const Program program(std::string("typedef ") + type + " T;\n#define STRIDE " + std::to_string(stride) + R"(
        kernel void k(long address, global const int* takes_part) {
          int i = get_global_id(0);
          if (takes_part[i]) ((global T*)address)[STRIDE * i] ^= (T)-1;
        })");
      const std::vector<int> takes_part = tabulate(kItems, [](int i) -> int { return i < kActive && i % 7 != 2; });
      const size_t bytes = static_cast<size_t>((kActive - 1) * stride + 1) * size;
      const ZerosBeforeAGap memory(bytes);
      program.run("k", {{kItems}}, memory.address(), takes_part);
      const auto* found = static_cast<const uchar*>(memory.data());
      EXPECT_EQ(std::vector(found, found + bytes),
                tabulate(bytes,
                         [&](int byte) -> uchar {
                           return byte / size % stride == 0 && takes_part[byte / size / stride] != 0 ? 255 : 0;
                         }))
          << type << ", stride " << stride;
    }
  }
}

// Dividends lie at and beside the multiples of divisors of all sizes, where an inexact quotient would show.
template <class T>
void expect_exact_division(const std::string& type) {
  const Program program("typedef " + type + R"( T;
    kernel void k(global T* out, global const T* x, global const T* y, T same) {
      int i = get_global_id(0);
      vstore4((T __attribute__((ext_vector_type(4)))){x[i] / y[i], x[i] % y[i], x[i] / same, x[i] % 1000003}, i, out);
    })");
  std::mt19937_64 random(sizeof(T));  // NOLINT(*-random-generator-seed): the test must repeat
  const auto any_size = [&] { return static_cast<T>(static_cast<T>(random()) >> (random() % (8 * sizeof(T)))); };
  const auto divisor = [&] {
    const T value = any_size();
    return value == 0 || (std::is_signed_v<T> && value == T(-1)) ? std::numeric_limits<T>::max() : value;
  };
  for (const T same : {T{1}, T{3}, T{49}, T(-7), std::numeric_limits<T>::max(), divisor(), divisor(), divisor()}) {
    const std::vector<T> y = tabulate(kItems, [&](int i) { return i % 2 == 0 ? same : divisor(); });
    const std::vector<T> x = tabulate(kItems, [&](int i) {
      const T near = i < 6 ? std::numeric_limits<T>::max() : i < 12 ? std::numeric_limits<T>::min() : any_size();
      return static_cast<T>(static_cast<std::make_unsigned_t<T>>(near / y[i] * y[i]) + i % 3 - 1);
    });
    std::vector<T> out(4 * kItems);
    program.run("k", {{kItems}}, out, x, y, same);
    EXPECT_EQ(out, tabulate(out.size(),
                            [&](int place) {
                              const int i = place / 4;
                              return std::array<T, 4>{x[i] / y[i], x[i] % y[i], x[i] / same, x[i] % 1000003}[place % 4];
                            }))
        << type << " by " << same;
  }
}

TEST(Lanes, DivisionOfLargeNumbersIsExact) {
  expect_exact_division<int>("int");
  expect_exact_division<unsigned>("uint");
  expect_exact_division<long>("long");
  expect_exact_division<unsigned long>("ulong");
}

// What the next two kernels give, which walk a row of n numbers from both ends.
std::vector<int> sums_of_rows(int n) {
  return tabulate(kItems, [&](int i) {
    int sum = 0;
    for (int j = 1; j <= n; ++j) sum += 3 * (i * n + j - 1) - j * (i * n + n - j);
    return sum;
  });
}

TEST(Lanes, WalksWithUnsignedIndices) {
  const Program program(R"(
    kernel void k(global int* out, global const int* in, uint n) {
      uint row = get_global_id(0) * n, sum = 0;
      for (uint j = 1; j <= n; ++j) sum += 3 * in[row + j - 1] - j * in[row + n - j];
      out[get_global_id(0)] = sum;
    })");
  for (const int n : {1, 4, 11}) {
    std::vector<int> out(kItems);
    program.run("k", {{kItems}}, out, counting(kItems * n), n);
    EXPECT_EQ(out, sums_of_rows(n)) << n;
  }
}

TEST(Lanes, WalksWithSignedIndicesThatMayWrap) {
  const Program program(R"(
    kernel void k(global int* out, global const int* in, uint n, uint middle) {
      global const int* p = in + middle;
      uint row = get_global_id(0) * n - middle, sum = 0;
      for (uint j = 1; j <= n; ++j) sum += 3 * p[(int)(row + j - 1)] - j * p[(int)(row + n - j)];
      out[get_global_id(0)] = sum;
    })");
  for (const int n : {1, 4, 11}) {
    std::vector<int> out(kItems);
    const int middle = static_cast<int>(kItems) * n / 2 + 1;
    program.run("k", {{kItems}}, out, counting(kItems * n), n, middle);
    EXPECT_EQ(out, sums_of_rows(n)) << n;
  }
}

TEST(Lanes, AddressesThatAreConsecutiveInY) {
  const Program program(R"(
    kernel void k(global int* out, global const int* in, int n) {
      int x = get_global_id(0), y = get_global_id(1);
      int own[3] = {x, y, n};
      out[x * n + y] = in[x * n + y] + own[(x + y) % 3];
    })");
  constexpr int kRows = 70;
  for (const int n : {128, 100, 67}) {
    std::vector<int> out(kRows * n);
    program.run("k", {{kRows, static_cast<size_t>(n)}}, out, counting(out.size()), n);
    EXPECT_EQ(out, tabulate(out.size(), [&](int index) {
                const int x = index / n;
                const int y = index % n;
                return index + std::array{x, y, n}[(x + y) % 3];
              }));
  }
}

TEST(Lanes, InactiveLanesNeitherDivideNorLoad) {
  EXPECT_AS_ON_THE_HOST(i % 5 != 0 ? n / (i % 5) : 0, INT_MAX);
  EXPECT_AS_ON_THE_HOST(i % 3 != 0 ? (int)(n * 1000000L / (i % 3) % 1009) : 0, INT_MIN);
  EXPECT_AS_ON_THE_HOST(i % 16 == 0 ? in[i % 16 * 100000000L + n] : i, 9);
}

TEST(Lanes, OneCounterGivesEachWorkItemItsOwnTicket) {
  const Program program(R"(
    kernel void k(global int* tickets, global int* counter) {
      int i = get_global_id(0);
      tickets[i] = i % 4 == 1 ? -1 : atomic_inc(counter);
      atomic_max(counter + 1, i ^ 77);
    })");
  std::vector<int> tickets(kItems);
  std::vector<int> counter(2);
  program.run("k", {{kItems}}, tickets, counter);
  std::erase(tickets, -1);
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, counting(kItems / 4 * 3));
  EXPECT_THAT(counter, ElementsAreArray({kItems / 4 * 3, kItems - 1}));
}

TEST(Lanes, AHistogramCountsLanesThatShareABin) {
  const Program program(R"(
    kernel void k(global int* counts, global int* sums, global int* greatest, int bins) {
      int i = get_global_id(0), bin = i * i % 251 % bins;
      if (i % 5 == 0) return;
      atomic_add(counts + bin, 3);
      atomic_sub(sums + bin, i);
      atomic_max(greatest + bin, i ^ 77);
    })");
  for (const int bins : {1, 2, 20, 251}) {
    std::array<std::vector<int>, 3> found;
    found.fill(std::vector<int>(bins));
    auto expected = found;
    for (int i = 0; i < int{kItems}; ++i) {
      if (i % 5 == 0) continue;
      const int bin = i * i % 251 % bins;
      expected[0][bin] += 3;
      expected[1][bin] -= i;
      expected[2][bin] = max(expected[2][bin], i ^ 77);
    }
    program.run("k", {{kItems}}, found[0], found[1], found[2], bins);
    EXPECT_EQ(found, expected);
  }
}

TEST(Lanes, ASpinLockDoesNotWaitForALaneOfItsOwnTile) {
  const Program program(R"(
    kernel void k(global int* lock, volatile global int* sum) {
      while (atomic_cmpxchg(lock, 0, 1) != 0) {}
      *sum += 2;
      atomic_xchg(lock, 0);
    })");
  std::vector<int> lock(1);
  std::vector<int> sum(1);
  program.run("k", {{kItems}}, lock, sum);
  EXPECT_EQ(sum[0], 2 * kItems);
}

TEST(Lanes, WhatWasLoadedUnderALockDiffersAfterABarrier) {
  const Program program(R"(
    kernel void k(global int* out) {
      local atomic_int lock;
      local int next;
      if (get_local_id(0) == 0) { atomic_init(&lock, 0); next = 0; }
      barrier(CLK_LOCAL_MEM_FENCE);
      while (atomic_exchange_explicit(&lock, 1, memory_order_acquire, memory_scope_work_group)) {}
      int ticket = next++;
      atomic_store_explicit(&lock, 0, memory_order_release, memory_scope_work_group);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_group_id(0) * 64 + ticket] = 1;
    })");
  std::vector<int> out(kItems);
  program.run("k", {{kItems}, {64}}, out);
  EXPECT_EQ(out, std::vector<int>(kItems, 1));
}

TEST(Lanes, ACopyJoinsPrivateVariablesWithDifferentElements) {
  const Program program(R"(
    typedef union { int words[8]; uchar bytes[32]; } Both;
    kernel void k(global int* out, global const int* in) {
      int i = get_global_id(0);
      Both first, second;
      for (int j = 0; j < 8; ++j) first.words[j] = in[i + j];
      first.words[in[i] & 7] = 1;
      second = first;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = second.bytes[in[i + 1] % 8 * 4] + 256 * first.words[in[i] & 7];
    })");
  std::vector<int> out(kItems);
  program.run("k", {{kItems}, {64}}, out, counting(kItems + 8));
  EXPECT_EQ(out, tabulate(kItems, [](int i) { return (i + (i + 1) % 8) % 256 + 256; }));
}

TEST(Lanes, ARowWithoutActiveLanesCallsNothing) {
  const Program program(R"(
    constant int table[2] = {5, 6};
    __attribute__((const, noinline)) int look_up(long y) { return table[(y - 1 >> 63 << 50) + (y & 1)]; }
    kernel void k(global int* out) {
      int y = get_global_id(1);
      if (y > 0) out[get_global_linear_id()] = look_up(y);
    })");
  std::vector<int> out(kItems);
  program.run("k", {{64, kItems / 64}, {16, 4}}, out);
  EXPECT_EQ(out, tabulate(kItems, [](int i) { return i < 64 ? 0 : 5 + i / 64 % 2; }));
}

TEST(Lanes, AStridedLoadEndsWithItsLastElement) {
  const Program program(R"(
    kernel void k(global long* out, long address) {
      long value = ((global const long*)address)[4 * get_global_id(0) + 3];
      out[get_global_id(0)] = (value ^ value >> 3) + 1;
    })");
  const ZerosBeforeAGap zeros(4 * sizeof(long) * kItems);
  std::vector<long> out(kItems);
  program.run("k", {{kItems}}, out, zeros.address());
  EXPECT_EQ(out, std::vector<long>(kItems, 1));
}

TEST(Lanes, ALoadKeepsItsMaskWhenItsUserHasTheSame) {
  constexpr int kCount = kItems - 3;
  const ZerosBeforeAGap zeros(sizeof(float) * kCount);
  for (const std::string value : {"fma(in[i], -0.0f, 0.0f)", "fma(in[i], a, a)", "in[i] * a", "in[i] + a"}) {
    const Program program(R"(
      kernel void k(global float* out, long address, int n, float a) {
        global const float* in = (global const float*)address;
        size_t i = get_global_id(0);
        out[i] = i < n ? )" +
                          value + " : 0; }");
    std::vector<float> out(kItems, 1);
    program.run("k", {{kItems}}, out, zeros.address(), kCount, 0.0F);
    EXPECT_EQ(out, std::vector<float>(kItems, 0)) << value;
  }
}

// LLVM turns the test of the default's low bit into a constant that it cannot fold, and that becomes a mask.
TEST(Lanes, AConditionMayComeFromAConstantVector) {
  const Program program(R"(
    kernel void k(global int* out, global const uint2* pairs, global const uint* groups, int n) {
      size_t i = get_global_id(0);
      int reached = 0;
      out[i] = (i & 2) != 0 ||
               (++reached, ((i < 23 ? pairs[n - i] : (uint2)1).x % 2 != 1) != (groups[get_group_id(0)] % 3 == 1));
    })");
  constexpr int kGroupSize = 32;
  std::vector<int> out(kItems);
  program.run("k", {{kItems}, {kGroupSize}}, out, counting(2 * 23UL), counting(kItems / kGroupSize), 22);
  EXPECT_EQ(out, tabulate(kItems, [](int i) -> int { return (i & 2) != 0 || (i < 23) != (i / kGroupSize % 3 == 1); }));
}

TEST(Lanes, EveryLocalSizeGetsCodeThatFitsIt) {
  const Program program(R"(
    kernel void k(global int* out) {
      local int ids[256];
      int size = get_local_size(0) * get_local_size(1), own = get_local_linear_id();
      ids[own] = own;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_linear_id()] = ids[size - 1 - own] + own + 1000 * get_local_size(0);
    })");
  constexpr size_t kSide = 96;
  for (const size_t width : {16, 64, 32, 8, 24, 5, 1, 48, 17, 16}) {
    for (const size_t height : {4, 3}) {
      std::vector<int> out(kSide * kSide);
      program.run("k", {{kSide, kSide}, {width, height}}, out);
      const auto expected = tabulate(out.size(), [&](int index) {
        const size_t own_width = std::min(width, kSide - index % kSide / width * width);
        return static_cast<int>(own_width * height - 1 + 1000 * own_width);
      });
      EXPECT_EQ(out, expected) << width << " x " << height;
    }
  }
}

TEST(Lanes, IdsMayOutgrowAnIntInALaterLaunch) {
  const Program program(R"(
    kernel void k(global long* out) { out[get_global_id(0) - get_global_offset(0)] = (int)get_global_id(0); })");
  for (const size_t offset : {0UL, (1UL << 31) - 100, (1UL << 32) - 100}) {
    std::vector<long> out(kItems);
    program.run("k", {{kItems}, {}, {offset}}, out);
    EXPECT_EQ(out, tabulate(kItems, [&](int index) -> long { return static_cast<int>(offset + index); }));
  }
}

TEST(Lanes, ScalarAndVectorCodeShareTheProgramsVariables) {
  const Program program(R"(
    global int total = 5;
    kernel void k(global int* out) { atomic_max(out, atomic_inc(&total)); })");
  std::vector<int> out(1);
  for (const size_t items : {size_t{3}, kItems, size_t{3}}) program.run("k", {{items}}, out);
  EXPECT_EQ(out[0], 5 + kItems + 5);
}

}  // namespace
}  // namespace refcl::test
