#include "runtime/check/report/call_stack.hpp"

#include <backtrace.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "runtime/check/report/googletest.hpp"
#include "runtime/check/report/process.hpp"

namespace refcl::check {
namespace {

constexpr std::size_t kMaxAddresses = 48;  // the driver's own frames are among them, and some 20 of SYCL's
constexpr std::size_t kMaxFrames = 16;

// The types in a C++ signature can fill a screen, and the frame's line says more.
std::string without_types(std::string_view signature) {
  std::string name;
  int depth = 0;
  for (const char letter : signature) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  if (depth != 0) return std::string(signature);  // such as operator<
  for (const std::string_view qualifier : {" const", " &&", " &"}) {
    for (std::size_t at = 0; (at = name.find(qualifier)) != std::string::npos;) name.erase(at, qualifier.size());
  }
  name.erase(0, name.rfind(' ') + 1);  // a template's return type
  // An anonymous namespace has left its colons behind.
  for (std::size_t at = 0; (at = name.find("::::")) != std::string::npos;) name.erase(at, 2);
  return name.substr(name.starts_with("::") ? 2 : 0);
}

std::string normal_path(const char* file) {
  return file != nullptr ? std::filesystem::path(file).lexically_normal().string() : "";
}

std::string readable(const char* symbol) {
  if (symbol == nullptr) return "";
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? without_types(name.get()) : symbol;
}

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

// libbacktrace reads the modules that are loaded when it is first asked, and never frees what it has read.
backtrace_state* symbols() {
  static backtrace_state* const state = backtrace_create_state(nullptr, /*threaded=*/1, ignore_error, nullptr);
  return state;
}

// One frame, or several where calls were inlined.
std::vector<Frame> frames_at(std::uintptr_t address, const Dl_info& module) {
  std::vector<Frame> frames;
  const auto add_line = [](void* data, std::uintptr_t, const char* file, int line, const char* function) {
    static_cast<std::vector<Frame>*>(data)->push_back(
        {.function = readable(function), .file = normal_path(file), .line = static_cast<unsigned>(line)});
    return 0;
  };
  const auto add_name = [](void* data, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
    *static_cast<std::string*>(data) = readable(symbol);
  };
  if (symbols() != nullptr) backtrace_pcinfo(symbols(), address, add_line, ignore_error, &frames);
  if (frames.empty()) frames.emplace_back();
  std::string& function = frames.back().function;
  if (function.empty() && symbols() != nullptr)
    backtrace_syminfo(symbols(), address, add_name, ignore_error, &function);
  if (function.empty()) function = readable(module.dli_sname);
  for (Frame& frame : frames) {
    frame.module = module.dli_fname != nullptr ? module.dli_fname : "";
    frame.offset = address - reinterpret_cast<std::uintptr_t>(module.dli_fbase);
  }
  return frames;
}

Dl_info module_of(const void* address) {
  Dl_info info = {};
  dladdr(address, &info);
  return info;
}

// Its templates are compiled into the application.
bool is_of_sycl(const Frame& frame) {
  const std::string library = std::filesystem::path(frame.module).filename();
  return library.starts_with("libur_") || library.starts_with("libsycl.") ||
         frame.function.starts_with("sycl::_V1::") || frame.file.find("/include/sycl/") != std::string::npos;
}

}  // namespace

CallStack CallStack::capture() {
  CallStack stack;
  stack.addresses_.reserve(kMaxAddresses);
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& addresses = *static_cast<std::vector<void*>*>(data);
        if (const std::uintptr_t address = _Unwind_GetIP(context))
          addresses.push_back(reinterpret_cast<void*>(address));
        return addresses.size() < kMaxAddresses ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &stack.addresses_);
  return stack;
}

CallStack CallStack::capture_call(std::string_view function) {
  CallStack stack = capture();
  stack.function_ = function;
  stack.test_ = current_googletest_test();
  if (stack.test_.empty()) stack.test_ = current_pytest_test();
  stack.python_ = python_stack();
  return stack;
}

// The frames of DPC++'s runtime are alike for all calls, and so many that they would leave no room for the others.
std::vector<Frame> CallStack::frames() const {
  std::vector<Frame> frames = all_frames();
  const auto own = std::ranges::find_if_not(frames, is_of_sycl);
  if (own != frames.end()) frames.erase(frames.begin(), own);
  if (frames.empty()) return frames;
  frames.front().calls = function_;
  frames.front().test = test_;
  return frames;
}

bool CallStack::is_from_sycl() const {
  const std::vector<Frame> frames = all_frames();
  return !frames.empty() && is_of_sycl(frames.front());
}

std::vector<Frame> CallStack::all_frames() const {
  const void* driver = module_of(reinterpret_cast<const void*>(&readable)).dli_fbase;
  const void* python = module_of(python_interpreter()).dli_fbase;
  std::vector<Frame> frames;
  for (void* address : addresses_) {
    const Dl_info module = module_of(address);
    const bool is_loader =
        module.dli_fname != nullptr && std::string_view(module.dli_fname).find("libOpenCL") != std::string_view::npos;
    if (module.dli_fbase == driver && !frames.empty()) break;  // what called a callback
    if (module.dli_fbase == driver || is_loader) continue;
    // The interpreter's own frames are alike for all Python code. A program that embeds it may have it in its module.
    if (python != nullptr && module.dli_fbase == python && (!python_.empty() || !frames.empty())) {
      for (const auto& [function, file, line] : python_)
        frames.push_back({function, file, static_cast<unsigned>(std::max(line, 0)), std::string(kPythonModule)});
      if (python_.empty())
        frames.push_back({.function = "the Python interpreter", .module = std::string(kPythonModule)});
      break;
    }
    // A return address is after its call, and may be on the next line.
    for (Frame& frame : frames_at(reinterpret_cast<std::uintptr_t>(address) - 1, module))
      frames.push_back(std::move(frame));
    const std::string& function = frames.back().function;
    const auto own_count = static_cast<std::size_t>(frames.end() - std::ranges::find_if_not(frames, is_of_sycl));
    if (function == "main" || function.ends_with("_Test::TestBody") || own_count >= kMaxFrames) break;
  }
  return frames;
}

std::string CallStack::key() const {
  std::string key(reinterpret_cast<const char*>(addresses_.data()), addresses_.size() * sizeof(void*));
  for (const PythonFrame& frame : python_) key += frame.file + std::to_string(frame.line);
  return key + test_;
}

}  // namespace refcl::check
