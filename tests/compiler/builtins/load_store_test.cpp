// Vector loads and stores: which elements they touch, in every address space, and how halves are rounded.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tests/compiler/builtins/scalar_type.hpp"
#include "tests/support/kernel_runner.hpp"
#include "tests/support/zeros_before_a_gap.hpp"

namespace refcl::test {
namespace {

constexpr std::size_t kRowBytes = 512;  // room for four of the largest vectors

// Loads the vector at offset 1 and stores it at offset 2, counted from element `start` of a row.
struct Transfer {
  ScalarType type;
  std::string load, store;
  int size, stride, start;
};

std::vector<Transfer> transfers(std::size_t turn) {
  std::vector<Transfer> list;
  for (const ScalarType& type : kAllTypes) {
    const int size = kVectorSizes[turn++ % kVectorSizes.size()];
    list.push_back({type, fmt::format("vload{}", size), fmt::format("vstore{}", size), size, size, 1});
  }
  list.push_back({kHalf, "vload_half", "vstore_half", 1, 1, 1});
  for (const int size : kVectorSizes) {
    const int aligned = size == 3 ? 4 : size;
    list.push_back({kHalf, fmt::format("vload_half{}", size), fmt::format("vstore_half{}", size), size, size, 1});
    list.push_back(
        {kHalf, fmt::format("vloada_half{}", size), fmt::format("vstorea_half{}", size), size, aligned, aligned});
  }
  return list;
}

struct Space {
  const char* version;  // named forms are called only where there is no generic space
  const char* rows;     // declares `rows`, or names the argument that serves
  const char* from;
  const char* to;
};

// Makes each transfer within a row of its own, and checks every element of that row.
void expect_transfers(const Space& space, const std::vector<Transfer>& list) {
  std::string source = kEnableHalf + fmt::format(R"(
    kernel void transfer(global long16* in_out, constant long16* in_constant) {{
      enum {{ COUNT = {} / sizeof(long16) }};
      {};
      for (int i = 0; i < COUNT; ++i) rows[i] = in_out[i];
    )",
                                                 list.size() * kRowBytes, space.rows);
  Bytes rows;
  std::vector<Values> expected;
  for (const Transfer& transfer : list) {
    const std::size_t first = rows.size() / transfer.type.size() + transfer.start;
    source += fmt::format("{0}({1}(1, ({2} {4}*){5} + {6}), 2, ({3} {4}*)rows + {6});\n", transfer.store, transfer.load,
                          space.from, space.to, transfer.type.name,
                          std::string_view(space.from) == "constant" ? "in_constant" : "rows", first);
    Values row(kRowBytes / transfer.type.size());
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = i % 127;
    std::ranges::copy(transfer.type.encode(row), std::back_inserter(rows));
    const auto loaded = row.begin() + transfer.start + transfer.stride;
    std::copy_n(loaded, transfer.size, loaded + transfer.stride);
    expected.push_back(row);
  }
  source += "for (int i = 0; i < COUNT; ++i) in_out[i] = rows[i];\n}\n";
  Program(source, space.version).run("transfer", {{1}}, rows, std::as_const(rows));

  for (std::size_t k = 0; k < list.size(); ++k) {
    const std::uint8_t* row = &rows[k * kRowBytes];
    EXPECT_EQ(difference(list[k].type.decode(Bytes(row, row + kRowBytes)), expected[k]), "")
        << list[k].load << " of " << list[k].type.name;
  }
}

TEST(LoadsAndStores, TouchExactlyTheirElementsInEverySpace) {
  std::size_t turn = 0;
  for (const Space& space : {Space{"-cl-std=CL1.2", "global long16* rows = in_out", "global", "global"},
                             Space{"-cl-std=CL1.2", "global long16* rows = in_out", "constant", "global"},
                             Space{"-cl-std=CL1.2", "local long16 rows[COUNT]", "local", "local"},
                             Space{"-cl-std=CL1.2", "long16 rows[COUNT]", "private", "private"},
                             Space{"-cl-std=CL3.0", "local long16 rows[COUNT]", "generic", "generic"}}) {
    SCOPED_TRACE(space.from);
    expect_transfers(space, transfers(turn++));
  }
}

TEST(LoadsAndStores, ThreeElementsMayEndAtAnInaccessiblePage) {
  const Program program(R"(
    kernel void last_three(global float* floats, uint count) {
      global half* halves = (global half*)(floats + count) - 3;
      vstore3(vload3(0, floats + count - 3) + 1, 0, floats + count - 3);
      floats[0] = floats[count - 1];
      vstore_half3(vload_half3(0, halves) + 1, 0, halves);
    })");
  const std::size_t page = ZerosBeforeAGap::page_size();
  const ZerosBeforeAGap memory(page);
  const OwnedMemory buffer(clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, page, memory.data(), nullptr));
  program.run("last_three", {{1}}, buffer.get(), static_cast<cl_uint>(page / sizeof(float)));
  float first = 0;
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr));
  EXPECT_EQ(first, 1);
}

TEST(LoadsAndStores, EveryHalfLoadsExactly) {
  std::vector<cl_ushort> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  Bytes out(halves.size() * kFloat.size());
  Program(
      "kernel void load(global half* in, global float8* out) {"
      "  out[get_global_id(0)] = vload_half8(get_global_id(0), in);"
      "}")
      .run("load", {{halves.size() / 8}}, halves, out);
  Values expected;
  for (const cl_ushort bits : halves) expected.push_back(kHalf.from_bits(bits));
  EXPECT_EQ(difference(kFloat.decode(out), expected), "");
}

// Halves from all over the range, the midpoints between neighbours, and the nearest values beside both.
Values around_halves(const ScalarType& type) {
  Values values = type.edges();
  for (std::uint64_t exponent = 0; exponent < 31; ++exponent) {
    for (const std::uint64_t fraction : {0, 1, 0x3FE, 0x3FF}) {
      const std::uint64_t half = exponent << 10 | fraction;
      const Value exact = kHalf.from_bits(half), next = std::min(kHalf.from_bits(half + 1), 65536.0L);
      for (const Value point : {exact, -exact, (exact + next) / 2, -(exact + next) / 2}) {
        const std::uint64_t bits = type.to_bits(point);
        values.insert(values.end(), {type.from_bits(bits - 1), point, type.from_bits(bits + 1)});
      }
    }
  }
  return values;
}

TEST(LoadsAndStores, HalvesAreRoundedOnceInTheNamedMode) {
  for (const ScalarType& type : {kFloat, kDouble}) {
    const Values values = around_halves(type);
    const std::size_t count = values.size();
    std::string source = fmt::format("kernel void store(global {}* in, global half* out) {{\n", type.name);
    source += fmt::format("const size_t i = get_global_id(0), count = {};\n", count);
    std::vector<std::pair<std::string, Rounding>> rows;
    for (const RoundingMode mode : kRoundingModes) {
      for (const char* statement :
           {"for (size_t k = 4 * i; k < 4 * i + 4; ++k) vstore_half{}(in[k], k, out);",
            "vstore_half4{}(vload4(i, in), i, out);", "vstorea_half4{}(vload4(i, in), i, out);"}) {
        rows.emplace_back(fmt::format(fmt::runtime(statement), mode.suffix), mode.rounding);
        source += rows.back().first + " out += count;\n";
      }
    }
    Bytes out(rows.size() * count * kHalf.size());
    Program(source + "}").run("store", {{count / 4}}, type.encode(values), out);

    const Values actual = kHalf.decode(out);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      Values expected;
      for (const Value value : values) expected.push_back(kHalf.round(value, rows[k].second));
      EXPECT_EQ(difference(Values(&actual[k * count], &actual[k * count] + count), expected), "")
          << rows[k].first << " from " << type.name;
    }
  }
}

}  // namespace
}  // namespace refcl::test
