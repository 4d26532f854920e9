// The entry to librefcl-compiler.so: joins the front end and the JIT.
#include "compiler/compiler.hpp"

#include "compiler/frontend/binary.hpp"
#include "compiler/frontend/frontend.hpp"
#include "compiler/frontend/options.hpp"
#include "compiler/jit/load.hpp"

namespace refcl::compiler {
namespace {

class LlvmCompiler final : public Compiler {
 public:
  std::optional<std::string> refuse_options(const Device&, Step step, std::string_view options) override {
    try {
      parse_options(step, options);
      return std::nullopt;
    } catch (const InvalidOptions& invalid) {
      return invalid.what();
    }
  }

  Result build(const Device& device, std::string_view source, std::string_view options) override {
    return frontend::build(device, source, options);
  }

  Result compile(const Device& device, std::string_view source, std::string_view options,
                 std::span<const SourceFile> headers) override {
    return frontend::compile(device, source, options, headers);
  }

  Result link(const Device& device, std::span<const std::shared_ptr<const Module>> inputs,
              std::string_view options) override {
    return frontend::link(device, inputs, options);
  }

  std::string save(const Module& module) override { return write_binary(module); }

  Result restore(const Device& device, std::string_view binary) override { return frontend::restore(device, binary); }

  Result rebuild(const Device& device, const std::shared_ptr<const Module>& module, std::string_view options) override {
    return frontend::rebuild(device, module, options);
  }

  std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module) override {
    return jit::load(device, std::move(module));
  }
};

constinit LlvmCompiler the_compiler;

}  // namespace
}  // namespace refcl::compiler

refcl::compiler::Compiler* refcl_compiler(const char*) { return &refcl::compiler::the_compiler; }

// Every destructor that this module, LLVM included, would register for exit is dropped: applications build programs
// from exit handlers, and exit while another thread compiles. The linker's --wrap chooses the name.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }  // NOLINT(bugprone-reserved-identifier)
