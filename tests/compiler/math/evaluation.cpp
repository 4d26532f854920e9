// Wraps expressions in a kernel, and moves samples and results between doubles and the format under test.
#include "tests/compiler/math/evaluation.hpp"

#include <fmt/core.h>

#include <cstring>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// Every vector size divides this.
constexpr size_t kLanesInCommon = 48;

constexpr auto kKernel = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef {} scalar;
#define vload(i, p) (p)[i]
#define vstore(value, i, p) (p)[i] = (value)
kernel void evaluate(global const scalar* xs, global const scalar* ys, global const scalar* zs, global const int* ns,
                     global ulong* results, global long16* global_slots, local long16* local_slot) {{
  const size_t i = get_global_id(0), count = get_global_size(0);
  global long16* global_slot = global_slots + i;
  {}
}})";

constexpr auto kStatement = R"(
  if (i < count / {lanes}) {{
    typedef {type}{N} gentype;
    typedef int{N} intn;
    gentype x = vload{N}(i, xs), y = vload{N}(i, ys), z = vload{N}(i, zs), second;
    intn n = vload{N}(i, ns), second_int;
    {result}{N} result = ({text});
    vstore{N}(result, i, (global {result}*)(results + {index} * count));
  }})";

std::string source_for(const Format& format, const std::vector<Expression>& expressions) {
  std::string statements;
  for (size_t index = 0; index < expressions.size(); ++index) {
    const auto& [text, lanes, gives_int] = expressions[index];
    statements += fmt::format(fmt::runtime(kStatement), fmt::arg("lanes", lanes), fmt::arg("type", format.name),
                              fmt::arg("N", lanes == 1 ? "" : std::to_string(lanes)), fmt::arg("text", text),
                              fmt::arg("result", gives_int ? "int" : format.name), fmt::arg("index", index));
  }
  return fmt::format(fmt::runtime(kKernel), format.name, statements);
}

double load_int(const std::byte* source) {
  int value = 0;
  std::memcpy(&value, source, sizeof value);
  return value;
}

}  // namespace

std::vector<std::vector<double>> evaluate(const Format& format, const std::vector<Expression>& expressions,
                                          const std::vector<Sample>& samples, const std::string& options) {
  const size_t count = (samples.size() / kLanesInCommon + 1) * kLanesInCommon;
  std::vector<std::byte> xs(count * format.size), ys(xs), zs(xs);
  std::vector<int> ns(count);
  for (size_t i = 0; i < samples.size(); ++i) {
    format.store(samples[i].x, &xs[i * format.size]);
    format.store(samples[i].y, &ys[i * format.size]);
    format.store(samples[i].z, &zs[i * format.size]);
    ns[i] = samples[i].n;
  }

  const size_t row_size = count * sizeof(cl_ulong);
  std::vector<std::byte> results(expressions.size() * row_size);
  std::vector<cl_long16> global_slots(count);
  Program(source_for(format, expressions), options)
      .run("evaluate", {{count}, {1}}, xs, ys, zs, ns, results, global_slots, LocalBytes{sizeof(cl_long16)});

  std::vector<std::vector<double>> values(expressions.size(), std::vector<double>(samples.size()));
  for (size_t index = 0; index < expressions.size(); ++index) {
    const std::byte* row = &results[index * row_size];
    for (size_t i = 0; i < samples.size(); ++i) {
      values[index][i] =
          expressions[index].gives_int ? load_int(row + i * sizeof(int)) : format.load(row + i * format.size);
    }
  }
  return values;
}

}  // namespace refcl::test
