// The entry to librefcl-compiler.so: joins the front end, the JIT and the cache.
#include "compiler/compiler.hpp"

#include <ranges>

#include "compiler/cache/cache.hpp"
#include "compiler/cache/integrity.hpp"
#include "compiler/entry/inspector.hpp"
#include "compiler/frontend/binary.hpp"
#include "compiler/frontend/frontend.hpp"
#include "compiler/frontend/options.hpp"
#include "compiler/spirv/binary.hpp"

namespace refcl::compiler {
namespace {

Result sealed(Result result) {
  if (!result.module) return result;
  const auto module = std::make_shared<Module>(*result.module);
  cache::seal(*module);
  return {module, std::move(result.log)};
}

// Failures are not kept: one may come from a limit that is lower in this process than in the next. Nor is a result
// whose inputs a running kernel has overwritten meanwhile.
template <class FindSlot, class Make>
Result cached(FindSlot find_slot, Make make) {
  const cache::Slot slot = find_slot();
  Dependencies dependencies;
  std::string log;
  if (Module module; slot.load(dependencies, log, module) && are_unchanged(dependencies))
    return {std::make_shared<Module>(std::move(module)), std::move(log)};

  const frontend::Outcome made = make();
  Result result = sealed(made);
  if (made.module && made.dependencies.is_complete && find_slot() == slot)
    slot.store(made.dependencies, result.log, *result.module);
  return result;
}

class LlvmCompiler final : public Compiler {
 public:
  LlvmCompiler(const char* cache_folder, const Inspection& inspection) : cache_(cache_folder), inspector_(inspection) {}

  std::optional<std::string> refuse_options(const Device& device, Step step, std::string_view options) override {
    try {
      parse_options(step, options, device.ignored_options);
      return std::nullopt;
    } catch (const InvalidOptions& invalid) {
      return invalid.what();
    }
  }

  Result build(const Device& device, std::string_view source, std::string_view options) override {
    inspector_.dump(source, options);
    return cached([&] { return cache_.slot("build", device, source, options); },
                  [&] { return frontend::build(device, source, options); });
  }

  Result compile(const Device& device, std::string_view source, std::string_view options,
                 std::span<const SourceFile> headers) override {
    inspector_.dump(source, options);
    return cached([&] { return cache_.slot("compile", device, source, options, headers); },
                  [&] { return frontend::compile(device, source, options, headers); });
  }

  IlSummary examine_il(std::string_view bytes) override {
    try {
      return {.constant_sizes = spirv::Binary(bytes).specialization_sizes()};
    } catch (const spirv::Fault& fault) {
      return {.fault = fault.what()};
    }
  }

  Result read_il(const Device& device, Step step, const IlProgram& program, std::string_view options) override {
    const std::string_view kind = step == Step::build ? "build SPIR-V" : "compile SPIR-V";
    const auto ids = std::views::keys(program.constants);
    const auto values = std::views::values(program.constants);
    return cached([&] { return cache_.slot(kind, device, program.bytes, ids, values, options); },
                  [&] { return frontend::read_il(device, step, program, options); });
  }

  Result link(const Device& device, std::span<const std::shared_ptr<const Module>> inputs,
              std::string_view options) override {
    for (const auto& input : inputs) cache::require_intact(*input);
    const auto modules = inputs | std::views::transform([](const auto& input) -> const Module& { return *input; });
    return cached([&] { return cache_.slot("link", device, modules, options); },
                  [&] { return frontend::link(device, inputs, options); });
  }

  std::string save(const Module& module) override {
    cache::require_intact(module);
    return write_binary(module);
  }

  Result restore(const Device& device, std::string_view binary) override {
    return sealed(frontend::restore(device, binary));
  }

  Result rebuild(const Device& device, const std::shared_ptr<const Module>& module, std::string_view options) override {
    cache::require_intact(*module);
    if (frontend::has_source(*module)) inspector_.dump(module->sources.front().text, module->options);
    return sealed(frontend::rebuild(device, module, options));
  }

  std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module) override {
    cache::require_intact(*module);
    return inspector_.load(device, std::move(module), cache_);
  }

 private:
  const cache::Cache cache_;
  Inspector inspector_;
};

}  // namespace
}  // namespace refcl::compiler

refcl::compiler::Compiler* refcl_compiler(const char* cache_folder, const refcl::compiler::Inspection& inspection) {
  static refcl::compiler::LlvmCompiler compiler(cache_folder, inspection);
  return &compiler;
}

// Every destructor that this module, LLVM included, would register for exit is dropped: applications build programs
// from exit handlers, and exit while another thread compiles. The linker's --wrap chooses the name.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }  // NOLINT(bugprone-reserved-identifier)
