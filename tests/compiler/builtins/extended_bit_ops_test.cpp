// The functions of cl_khr_extended_bit_ops against references that move one bit at a time.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/compiler/builtins/elementwise.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// The value of the type whose bit i is `bit(i)`.
Value from_each_bit(const ScalarType& type, const std::function<bool(std::uint64_t)>& bit) {
  std::uint64_t pattern = 0;
  for (int i = 0; i < type.bits; ++i) pattern |= std::uint64_t{bit(i)} << i;
  return type.from_bits(pattern);
}

// For one field. Bits past the top of the type are as refcl defines them.
struct Field {
  ScalarType type;
  std::uint64_t offset;
  std::uint64_t count;

  std::uint64_t top() const { return type.bits - 1; }
  bool bit(Value x, std::uint64_t i) const { return i <= top() && (type.to_bits(x) >> i & 1) != 0; }

  Value insert(Value base, Value bits) const {
    return from_each_bit(
        type, [&](auto i) { return i >= offset && i < offset + count ? bit(bits, i - offset) : bit(base, i); });
  }
  Value extract_unsigned(Value base) const {
    return from_each_bit(type.integer(false), [&](auto i) { return i < count && bit(base, offset + i); });
  }
  Value extract_signed(Value base) const {
    return from_each_bit(type.integer(true), [&](auto i) {
      return count != 0 && bit(base, std::min(offset + std::min(i, count - 1), top()));
    });
  }
};

TEST(ExtendedBitOps, MatchTheReferenceForEachType) {
  std::size_t turn = 0;
  for (const ScalarType& type : kIntegerTypes) {
    std::vector<Call> calls = {{"bit_reverse(x)", type, [=](Value x, Value, Value) {
                                  return from_each_bit(
                                      type, [&](auto i) { return (type.to_bits(x) >> (type.bits - 1 - i) & 1) != 0; });
                                }}};
    // Five fields, so that each function meets each vector size.
    const std::uint64_t width = type.bits;
    for (const Field field :
         {Field{type, 0, width}, {type, width, 0}, {type, 1, width - 2}, {type, width - 3, 3}, {type, 2, 1}}) {
      const std::string place = fmt::format("{}u, {}u)", field.offset, field.count);
      calls.push_back(
          {"bitfield_insert(x, y, " + place, type, [=](Value x, Value y, Value) { return field.insert(x, y); }});
      calls.push_back({"bitfield_extract_signed(x, " + place, type.integer(true),
                       [=](Value x, Value, Value) { return field.extract_signed(x); }});
      calls.push_back({"bitfield_extract_unsigned(x, " + place, type.integer(false),
                       [=](Value x, Value, Value) { return field.extract_unsigned(x); }});
    }
    expect_elementwise({{type, type.random(96, 1)}, {type, type.random(96, 2)}}, calls, turn++);
  }
}

TEST(ExtendedBitOps, TakeAnyOffsetAndCountAtRunTime) {
  for (const ScalarType& type : kIntegerTypes) {
    Values distances = {255, 256, 0x80000000, 0xffffffff};
    for (int distance = 0; distance <= type.bits + 1; ++distance) distances.push_back(distance);
    const std::size_t size = distances.size() * distances.size();
    std::vector<Operand> operands = {{type, type.random(size, 3)}, {kUint, {}}, {kUint, {}}};
    for (const Value offset : distances) {
      operands[1].values.insert(operands[1].values.end(), distances.size(), offset);
      operands[2].values.insert(operands[2].values.end(), distances.begin(), distances.end());
    }
    const auto field = [=](Value y, Value z) { return Field{type, kUint.to_bits(y), kUint.to_bits(z)}; };
    const auto inverse = [=](Value x) { return type.from_bits(~type.to_bits(x)); };
    expect_elementwise(operands,
                       {{fmt::format("bitfield_insert(x, ({})~x, y, z)", type.name), type,
                         [=](Value x, Value y, Value z) { return field(y, z).insert(x, inverse(x)); }, Call::scalar},
                        {"bitfield_extract_signed(x, y, z)", type.integer(true),
                         [=](Value x, Value y, Value z) { return field(y, z).extract_signed(x); }, Call::scalar},
                        {"bitfield_extract_unsigned(x, y, z)", type.integer(false),
                         [=](Value x, Value y, Value z) { return field(y, z).extract_unsigned(x); }, Call::scalar}},
                       0);
  }
}

// Clang by itself offers the extension only from OpenCL C 2.0 on.
TEST(ExtendedBitOps, AreDeclaredInEachVersionOfTheLanguage) {
  for (const char* version : {"-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"}) {
    std::vector<cl_uint> out = {6};
    Program("kernel void k(global uint* p) { *p = bit_reverse(*p) + cl_khr_extended_bit_ops; }", version)
        .run("k", {{1}}, out);
    EXPECT_EQ(out[0], 0x60000001U) << version;
  }
}

// Programs for Fourier transforms often define a function of this name.
TEST(ExtendedBitOps, DoNotHideAProgramsOwnBitReverse) {
  for (const char* source :
       {"uint bit_reverse(uint x) { return x + 1; }\n#define CALL(x) bit_reverse(x)",
        "uint bit_reverse(uint x, int bits) { return x + bits; }\n#define CALL(x) bit_reverse(x, 1)"}) {
    for (const char* version : {"-cl-std=CL1.2", "-cl-std=CL3.0"}) {
      std::vector<cl_uint> out = {6};
      Program(std::string(source) + "\nkernel void k(global uint* p) { *p = CALL(*p); }", version).run("k", {{1}}, out);
      EXPECT_EQ(out[0], 7U) << source << ' ' << version;
    }
  }
}

}  // namespace
}  // namespace refcl::test
