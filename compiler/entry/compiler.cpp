// The entry to librefcl-compiler.so: joins the front end, the JIT and the cache.
#include "compiler/compiler.hpp"

#include <ranges>

#include "compiler/cache/cache.hpp"
#include "compiler/frontend/binary.hpp"
#include "compiler/frontend/frontend.hpp"
#include "compiler/frontend/options.hpp"
#include "compiler/jit/load.hpp"

namespace refcl::compiler {
namespace {

// Failures are not kept: one may come from a limit that is lower in this process than in the next.
template <class Make>
Result cached(const cache::Slot& slot, Make make) {
  Dependencies dependencies;
  std::string log;
  if (Module module; slot.load(dependencies, log, module) && are_unchanged(dependencies))
    return {std::make_shared<Module>(std::move(module)), std::move(log)};

  frontend::Outcome made = make();
  if (made.module && made.dependencies.is_complete) slot.store(made.dependencies, made.log, *made.module);
  return {std::move(made.module), std::move(made.log)};
}

class LlvmCompiler final : public Compiler {
 public:
  explicit LlvmCompiler(const char* cache_folder) : cache_(cache_folder) {}

  std::optional<std::string> refuse_options(const Device&, Step step, std::string_view options) override {
    try {
      parse_options(step, options);
      return std::nullopt;
    } catch (const InvalidOptions& invalid) {
      return invalid.what();
    }
  }

  Result build(const Device& device, std::string_view source, std::string_view options) override {
    return cached(cache_.slot("build", device, source, options),
                  [&] { return frontend::build(device, source, options); });
  }

  Result compile(const Device& device, std::string_view source, std::string_view options,
                 std::span<const SourceFile> headers) override {
    return cached(cache_.slot("compile", device, source, options, headers),
                  [&] { return frontend::compile(device, source, options, headers); });
  }

  Result link(const Device& device, std::span<const std::shared_ptr<const Module>> inputs,
              std::string_view options) override {
    const auto modules = inputs | std::views::transform([](const auto& input) -> const Module& { return *input; });
    return cached(cache_.slot("link", device, modules, options),
                  [&] { return frontend::link(device, inputs, options); });
  }

  std::string save(const Module& module) override { return write_binary(module); }

  Result restore(const Device& device, std::string_view binary) override { return frontend::restore(device, binary); }

  Result rebuild(const Device& device, const std::shared_ptr<const Module>& module, std::string_view options) override {
    return frontend::rebuild(device, module, options);
  }

  std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module) override {
    return jit::load(device, std::move(module), cache_);
  }

 private:
  const cache::Cache cache_;
};

}  // namespace
}  // namespace refcl::compiler

refcl::compiler::Compiler* refcl_compiler(const char* cache_folder) {
  static refcl::compiler::LlvmCompiler compiler(cache_folder);
  return &compiler;
}

// Every destructor that this module, LLVM included, would register for exit is dropped: applications build programs
// from exit handlers, and exit while another thread compiles. The linker's --wrap chooses the name.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }  // NOLINT(bugprone-reserved-identifier)
