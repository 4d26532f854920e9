#include "tests/compiler/builtins/elementwise.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

constexpr std::size_t kCommonMultiple = 48;  // of the vector sizes
constexpr std::size_t kWidestElement = 8;

struct Instance {
  const Call* call;
  int size;
};

std::string at_size(std::string text, int size) {
  for (std::size_t at = text.find('#'); at != std::string::npos; at = text.find('#')) {
    text.replace(at, 1, size == 1 ? "" : std::to_string(size));
  }
  return text;
}

// A kernel that makes the calls of one size. The results of call k fill row k of `out`.
std::string kernel_source(const std::vector<Operand>& operands, const std::vector<Instance>& instances, int size) {
  std::string source = fmt::format(
      "kernel void size_{}(global void* xs, global void* ys, global void* zs, global ulong* out) {{\n"
      "  const size_t i = get_global_id(0);\n",
      size);
  for (std::size_t k = 0; k < operands.size(); ++k) {
    source += fmt::format("  const {0}# {1} = vload#(i, (global {0}*){1}s);\n", operands[k].type.name, "xyz"[k]);
  }
  for (std::size_t k = 0; k < instances.size(); ++k) {
    if (instances[k].size != size) continue;
    const Call& call = *instances[k].call;
    source += fmt::format("  {{ const {0}# r = {1}; vstore#(r, i, (global {0}*)(out + {2})); }}\n", call.result.name,
                          call.expression, k * operands[0].values.size());
  }
  return at_size(source + "}\n", size);
}

void expect_row(const std::vector<Operand>& operands, const Instance& instance, const Values& actual) {
  const Call& call = *instance.call;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    std::array<Value, 3> in{};
    for (std::size_t k = 0; k < operands.size(); ++k) in[k] = operands[k].values[i];
    const Value expected = call.reference(in[0], in[1], in[2]);
    if (same(actual[i], expected)) continue;
    FAIL() << fmt::format("{} on {} at size {} gives {:.21g}, not {:.21g}, for x = {:.21g}, y = {:.21g}, z = {:.21g}",
                          at_size(call.expression, instance.size), operands[0].type.name, instance.size, actual[i],
                          expected, in[0], in[1], in[2]);
  }
}

}  // namespace

std::vector<Operand> three_operands(const ScalarType& type) {
  const Values edges = type.edges();
  std::vector<Operand> operands;
  for (std::size_t period = 1; operands.size() < 3; period *= edges.size()) {
    Values values = type.random(256, period);
    for (std::size_t i = 0; i < edges.size() * edges.size() * edges.size(); ++i) {
      values.push_back(edges[i / period % edges.size()]);
    }
    operands.push_back({type, values});
  }
  return operands;
}

void expect_elementwise(std::vector<Operand> operands, const std::vector<Call>& calls, std::size_t first_turn) {
  const std::size_t count = (operands[0].values.size() + kCommonMultiple - 1) / kCommonMultiple * kCommonMultiple;
  std::vector<Bytes> inputs(3, Bytes(1));
  for (std::size_t k = 0; k < operands.size(); ++k) {
    operands[k].values.resize(count);
    inputs[k] = operands[k].type.encode(operands[k].values);
  }

  std::vector<Instance> instances;
  std::size_t turn = first_turn;
  for (const Call& call : calls) {
    if (call.forms != Call::vector) instances.push_back({&call, 1});
    if (call.forms != Call::scalar) instances.push_back({&call, kVectorSizes[turn++ % kVectorSizes.size()]});
  }
  std::vector<int> sizes = {1, 2, 3, 4, 8, 16};
  std::erase_if(sizes, [&](int size) { return std::ranges::count(instances, size, &Instance::size) == 0; });

  std::string source = std::string(kEnableHalf) + "#define vload(i, p) (p)[i]\n#define vstore(r, i, p) (p)[i] = r\n";
  for (const int size : sizes) source += kernel_source(operands, instances, size);
  const Program program(source);
  Bytes out(instances.size() * count * kWidestElement, 0xA5);
  for (const int size : sizes) {
    program.run(fmt::format("size_{}", size), {{count / size}}, inputs[0], inputs[1], inputs[2], out);
  }

  for (std::size_t k = 0; k < instances.size(); ++k) {
    const ScalarType& result = instances[k].call->result;
    const std::uint8_t* row = &out[k * count * kWidestElement];
    expect_row(operands, instances[k], result.decode(Bytes(row, row + count * result.size())));
  }
}

}  // namespace refcl::test
