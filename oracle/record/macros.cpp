#include "oracle/record/macros.hpp"

#include <set>
#include <sstream>

#include "oracle/trace/options.hpp"
#include "support/immortal.hpp"

namespace refcl::record {
namespace {

constexpr std::size_t kRoomPerName = 256;

// Writes a line for each name: "1" and its value, or "0".
std::string probe_source(const std::set<std::string>& names) {
  std::string source = "#define TEXT_(...) #__VA_ARGS__\n#define TEXT(x) TEXT_(x)\n__constant char text[] = \"\"\n";
  for (const std::string& name : names)
    source += fmt::format("#ifdef {0}\n\"1\" TEXT({0}) \"\\n\"\n#else\n\"0\\n\"\n#endif\n", name);
  return source + fmt::format(R"(;
    __kernel void refcl_probe(__global char* out) {{
      for (uint i = 0; i < sizeof(text) && i < {}; ++i) out[i] = text[i];
    }})",
                              names.size() * kRoomPerName);
}

// Throws the code of the step that fails.
std::string run_probe(const std::set<std::string>& names, const std::string& options, const Queue& beside) {
  cl_context context = beside.context->real;
  cl_command_queue queue = beside.context->private_queue(*beside.device);
  const cl_icd_dispatch& calls = driver(context);
  const std::string source = probe_source(names);
  const char* pointer = source.c_str();
  std::string text(names.size() * kRoomPerName, '\0');
  const size_t one = 1;

  const std::unique_ptr<_cl_program, cl_int (*)(cl_program)> program(
      calls.clCreateProgramWithSource(context, 1, &pointer, nullptr, nullptr), calls.clReleaseProgram);
  check(calls.clBuildProgram(program.get(), 1, &beside.device->real, options.c_str(), nullptr, nullptr));
  const std::unique_ptr<_cl_kernel, cl_int (*)(cl_kernel)> kernel(
      calls.clCreateKernel(program.get(), "refcl_probe", nullptr), calls.clReleaseKernel);
  const std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)> buffer(
      calls.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, text.size(), text.data(), nullptr), calls.clReleaseMemObject);
  cl_mem out = buffer.get();
  check(calls.clSetKernelArg(kernel.get(), 0, sizeof out, &out));
  check(calls.clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr));
  check(calls.clEnqueueReadBuffer(queue, out, CL_TRUE, 0, text.size(), text.data(), 0, nullptr, nullptr));
  return text.c_str();
}

}  // namespace

std::vector<trace::Macro> predefined_macros(const Recipe& recipe, const Queue& queue) {
  using Answers = std::map<std::string, std::optional<trace::Macro>>;
  static Immortal<std::map<std::pair<const Device*, std::string>, Answers>> known;
  if (recipe.tested_macros.empty()) return {};
  std::string options;
  for (const OptionWord& word : trace::option_words(recipe.program.units.front().options)) {
    if (word.text.starts_with("-cl-")) options += word.typed + ' ';
  }

  Answers& answers = (*known)[{queue.device.get(), options}];
  std::set<std::string> unknown;
  for (const std::string& name : recipe.tested_macros) {
    if (answers.try_emplace(name).second) unknown.insert(name);
  }
  try {
    std::istringstream lines(unknown.empty() ? "" : run_probe(unknown, options, queue));
    std::string line;
    for (const std::string& name : unknown) {
      if (!std::getline(lines, line) || !(line == "0" || line.starts_with('1'))) break;
      answers[name] = {name, line != "0", line.substr(1)};
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the names stay unknown
  }

  std::vector<trace::Macro> macros;
  for (const std::string& name : recipe.tested_macros) {
    if (answers[name]) macros.push_back(*answers[name]);
  }
  return macros;
}

}  // namespace refcl::record
