// Puts the front end's parts in order, from source, SPIR-V, objects or a binary to a Module.
#include "compiler/frontend/frontend.hpp"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

#include "compiler/frontend/binary.hpp"
#include "compiler/frontend/intel_declarations.hpp"
#include "compiler/frontend/ir_rules.hpp"
#include "compiler/frontend/kernel_info.hpp"
#include "compiler/frontend/machine_files.hpp"
#include "compiler/frontend/normalize.hpp"
#include "compiler/frontend/translate.hpp"
#include "compiler/frontend/vendor_code.hpp"
#include "compiler/ir/spir.hpp"
#include "compiler/spirv/read.hpp"
#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler::frontend {
namespace {

// Without a handler, LLVM prints its messages and ends the process after an error.
void log_llvm_error(const llvm::DiagnosticInfo* diagnostic, void* log) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  static_cast<Log*>(log)->error(message);
}

// One step's work. Its module is complete unless the log has an error.
class Job {
 public:
  Job(const Device& device, Module& module, Dependencies& dependencies, Log& log)
      : device_(device), module_(module), dependencies_(dependencies), log_(log) {
    context_.setDiagnosticHandlerCallBack(log_llvm_error, &log);
  }

  void compile(Step step, std::string_view source, std::string_view text, std::span<const SourceFile> headers) {
    const Options options = parse_options(step, text, device_.ignored_options);
    const unsigned version = language_version(device_, options);
    if (!llvm::is_contained(device_.language_versions, version))
      return log_.error(fmt::format("the device does not support OpenCL C {}", version_name(version)));

    auto [ir, sources] = translate_source(options, source, headers);
    if (!ir) return;
    normalize(*ir);
    if (version < 200) require_uniform_groups(*ir);
    module_ = {.kind = step == Step::build ? Module::Kind::executable : Module::Kind::object,
               .options = std::string(text),
               .sources = std::move(sources)};
    finish(*ir, options);
  }

  void read_il(Step step, const IlProgram& program, std::string_view text) {
    Options options = parse_options(step, text, device_.ignored_options);
    // DPC++ passes -g on from its own command line, where it asks for lines and not for a debugger's slow code.
    options.debugging = false;
    if (!llvm::is_contained(device_.extensions, "cl_khr_il_program")) return log_.error("the device takes no SPIR-V");
    MachineFiles files(dependencies_);
    const auto find_source = [&](const std::string& path) -> std::optional<std::string> {
      const auto contents = files.getBufferForFile(path);
      return contents ? std::optional((*contents)->getBuffer().str()) : std::nullopt;
    };
    const bool describes_variables = device_.generation.debugging == Debugging::always;
    auto [ir, sources] = spirv::read(context_, {device_, program, describes_variables, find_source});
    normalize(*ir);
    hide_attributes(*ir);
    module_ = {.kind = step == Step::build ? Module::Kind::executable : Module::Kind::object,
               .options = std::string(text),
               .sources = std::move(sources)};
    finish(*ir, options);
  }

  void link(Step step, std::span<const std::shared_ptr<const Module>> inputs, std::string_view text) {
    const Options options = parse_options(step, text, device_.ignored_options);
    module_ = {.kind = options.create_library ? Module::Kind::library : Module::Kind::executable,
               .options = std::string(text)};
    llvm::Module ir("program", context_);
    llvm::Linker linker(ir);
    for (const std::shared_ptr<const Module>& input : inputs) {
      if (linker.linkInModule(parse(*input))) return log_.error("the programs cannot be linked");
      module_.sources.insert(module_.sources.end(), input->sources.begin(), input->sources.end());
    }
    finish(ir, options);
  }

  void rebuild(const std::shared_ptr<const Module>& input, std::string_view text) {
    const Options options = parse_options(Step::build, text, device_.ignored_options);
    if (input->kind != Module::Kind::executable || options.uniform_groups || options.argument_info || options.debugging)
      return link(Step::build, {&input, 1}, text);
    module_ = *input;
  }

  void restore(std::string_view binary) {
    module_ = read_binary(binary);
    examine(*parse(module_));
  }

 private:
  // Intel's functions take longer to declare than most programs take to compile, so a program gets them only once it
  // has failed for the lack of one.
  Translation translate_source(const Options& options, std::string_view source, std::span<const SourceFile> headers) {
    Log first_log;
    Translation first = translate(context_, make_dialect(device_, options), source, headers, dependencies_, first_log);
    if (first_log.failed() && first_log.text().find(kIntelFunctionPrefix) != std::string::npos) {
      const std::string declarations = intel_declarations(device_, language_version(device_, options));
      return translate(context_, make_dialect(device_, options, declarations), source, headers, dependencies_, log_);
    }
    log_.append(first_log.text(), first_log.failed());
    return first;
  }

  std::unique_ptr<llvm::Module> parse(const Module& module) {
    auto ir = llvm::parseBitcodeFile({module.bitcode, "program"}, context_);
    if (!ir) throw std::runtime_error("the program's bitcode cannot be read: " + llvm::toString(ir.takeError()));
    return std::move(*ir);
  }

  void examine(const llvm::Module& ir) {
    std::string faults;
    llvm::raw_string_ostream stream(faults);
    if (llvm::verifyModule(ir, &stream)) return log_.error("the program's IR is not valid: " + faults);
    check_object(ir, log_);
    if (module_.kind != Module::Kind::executable || log_.failed()) return;
    check_executable(ir, device_, log_);
    if (log_.failed()) return;
    module_.kernels = describe_kernels(ir);
    module_.global_variables_size = global_variables_size(ir);
  }

  void finish(llvm::Module& ir, const Options& options) {
    if (options.uniform_groups) require_uniform_groups(ir);
    if (options.debugging) request_debugging(ir);
    if (options.argument_info) show_argument_info(ir);
    for (llvm::Function& function : ir) {
      if ((options.finite_math_only || options.fast_relaxed_math) && !function.isDeclaration())
        function.addFnAttr(spir::kFiniteMath);
      if (options.mad_enable || options.fast_relaxed_math) function.removeFnAttr(spir::kNoContraction);
    }
    examine(ir);
    if (log_.failed()) return;
    llvm::raw_string_ostream stream(module_.bitcode);
    llvm::WriteBitcodeToFile(ir, stream);
  }

  const Device& device_;
  Module& module_;
  Dependencies& dependencies_;
  Log& log_;
  llvm::LLVMContext context_;
};

Outcome run(const Device& device, llvm::function_ref<void(Job&)> work) {
  auto module = std::make_shared<Module>();
  Dependencies dependencies;
  Log log;
  try {
    run_on_deep_stack([&] {
      Job job(device, *module, dependencies, log);
      work(job);
    });
  } catch (const std::system_error&) {
    throw;  // not an error in the program
  } catch (const std::runtime_error& failure) {
    log.error(failure.what());
  }
  explain_vendor_code(device, log);
  return {{log.failed() ? nullptr : std::move(module), log.text()}, std::move(dependencies)};
}

// A binary that was built without -g describes no variables, but it holds its sources. They are compiled again if that
// is sure to give the same program, which it is not for one that was linked, or made by another release.
std::shared_ptr<const Module> with_variables(Device device, const std::shared_ptr<const Module>& module) {
  if (!has_source(*module)) return module;
  // Text in memory gets a last line end, so a header without one must be read from the machine again.
  std::vector<SourceFile> headers(module->sources.begin() + 1, module->sources.end());
  std::erase_if(headers, [](const SourceFile& header) { return !header.text.ends_with('\n'); });
  const auto compile_again = [&](Debugging debugging) {
    device.generation.debugging = debugging;
    const Step step = module->kind == Module::Kind::executable ? Step::build : Step::compile;
    return run(device, [&](Job& job) { job.compile(step, module->sources[0].text, module->options, headers); }).module;
  };
  const std::shared_ptr<const Module> plain = compile_again(Debugging::on_request);
  if (!plain || plain->bitcode != module->bitcode) return module;
  const std::shared_ptr<const Module> described = compile_again(Debugging::always);
  return described ? described : module;
}

bool is_for_debugger(const Device& device, Step step, std::string_view options) try {
  return device.generation.debugging == Debugging::always ||
         parse_options(step, options, device.ignored_options).debugging;
} catch (const InvalidOptions&) {
  return false;  // the step itself reports them
}

}  // namespace

Outcome build(const Device& device, std::string_view source, std::string_view options) {
  return run(device, [&](Job& job) { job.compile(Step::build, source, options, {}); });
}

Outcome compile(const Device& device, std::string_view source, std::string_view options,
                std::span<const SourceFile> headers) {
  return run(device, [&](Job& job) { job.compile(Step::compile, source, options, headers); });
}

Outcome read_il(const Device& device, Step step, const IlProgram& program, std::string_view options) {
  return run(device, [&](Job& job) { job.read_il(step, program, options); });
}

Outcome link(const Device& device, std::span<const std::shared_ptr<const Module>> inputs, std::string_view options) {
  std::vector<std::shared_ptr<const Module>> modules(inputs.begin(), inputs.end());
  if (is_for_debugger(device, Step::link, options)) {
    for (std::shared_ptr<const Module>& module : modules) module = with_variables(device, module);
  }
  return run(device, [&](Job& job) { job.link(Step::link, modules, options); });
}

Outcome rebuild(const Device& device, const std::shared_ptr<const Module>& module, std::string_view options) {
  const auto input = is_for_debugger(device, Step::build, options) ? with_variables(device, module) : module;
  return run(device, [&](Job& job) { job.rebuild(input, options); });
}

Outcome restore(const Device& device, std::string_view binary) {
  return run(device, [&](Job& job) { job.restore(binary); });
}

bool has_source(const Module& module) { return !module.sources.empty() && module.sources.front().name == kSourceName; }

}  // namespace refcl::compiler::frontend
