// Every overload that Clang's opencl-c.h declares for the device's features can be called, under every version of the
// language. Nothing is run: a program that calls a function with no declaration or no definition does not build.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdio>
#include <memory>
#include <sstream>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// Clang's option that enables exactly what the device advertises.
std::string device_features() {
  std::string option = "-cl-ext=-all";
  for (const cl_device_info query : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES}) {
    std::size_t size = 0;
    check(clGetDeviceInfo(device(), query, 0, nullptr, &size));
    std::vector<cl_name_version> entries(size / sizeof(cl_name_version));
    check(clGetDeviceInfo(device(), query, size, entries.data(), nullptr));
    for (const cl_name_version& entry : entries) option += fmt::format(",+{}", entry.name);
  }
  return option;
}

std::string output_of(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is the test's own
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string output, block(1 << 16, '\0');
  while (pipe) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), pipe.get());
    output.append(block, 0, size);
    if (size < block.size()) break;
  }
  return output;
}

struct Declaration {
  std::string name;
  std::vector<std::string> parameters;
};

// Reads lines such as: |-FunctionDecl 0x1 <...> col:20 max 'int (__private int, __private int)'
std::vector<Declaration> declarations(const std::string& version) {
  std::istringstream dump(output_of(fmt::format(
      "'{}' -cc1 -triple spir64 -x cl -cl-std={} {} -D__IMAGE_SUPPORT__ -finclude-default-header -ast-dump /dev/null",
      REFCL_CLANG, version, device_features())));
  std::vector<Declaration> list;
  for (std::string line; std::getline(dump, line);) {
    if (line.compare(0, 14, "|-FunctionDecl") != 0 && line.compare(0, 14, "`-FunctionDecl") != 0) continue;
    const std::size_t type = line.find(" '"), name = line.rfind(' ', type - 1) + 1;
    const std::size_t open = line.find('(', type) + 1, close = line.find(')', open);
    Declaration& declaration = list.emplace_back(line.substr(name, type - name));
    std::istringstream parameters(line.substr(open, close - open));
    for (std::string parameter; std::getline(parameters, parameter, ',');) {
      if (parameter != "void") declaration.parameters.push_back(parameter);
    }
  }
  return list;
}

// The documented gaps, and printf, whose format must be a literal.
bool is_left_out(const std::string& name) {
  for (const char* part : {"printf", "reserve_id", "ndrange", "enqueue", "default_queue", "_event"}) {
    if (name.find(part) != std::string::npos) return name != "wait_group_events";
  }
  return false;
}

// The header has block writes to a read-only image, which Intel's extensions do not.
bool is_mistaken(const Declaration& declaration) {
  return declaration.name.starts_with("intel_sub_group_block_write") &&
         declaration.parameters.front().find("__read_only") != std::string::npos;
}

std::string caller(const Declaration& declaration, std::size_t number) {
  std::string parameters, arguments;
  for (std::size_t i = 0; i < declaration.parameters.size(); ++i) {
    parameters += fmt::format("{}{} a{}", i == 0 ? "" : ",", declaration.parameters[i], i);
    arguments += fmt::format("{}a{}", i == 0 ? "" : ", ", i);
  }
  return fmt::format("void call{}({}) {{ (void){}({}); }}\n", number, parameters.empty() ? "void" : parameters,
                     declaration.name, arguments);
}

class Completeness : public testing::TestWithParam<const char*> {};

TEST_P(Completeness, EveryDeclaredBuiltInIsDefined) {
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  std::size_t count = 0;
  for (const Declaration& declaration : declarations(GetParam())) {
    if (!is_left_out(declaration.name) && !is_mistaken(declaration)) source += caller(declaration, count++);
  }
  ASSERT_GT(count, 10000U);
  const Program program(source, fmt::format("-w -cl-std={}", GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Versions, Completeness, testing::Values("CL1.2", "CL2.0", "CL3.0"));

// What the test above relies on.
TEST(CompletenessCheck, AnUnusedCallOfAnUndefinedPureFunctionFailsTheBuild) {
  const std::string source = "__attribute__((overloadable, const)) int absent(int);" + caller({"absent", {"int"}}, 0);
  EXPECT_THAT([&] { const Program program(source); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("absent")));
}

}  // namespace
}  // namespace refcl::test
