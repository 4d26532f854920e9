// Reads bitcode, runs the passes and then LLVM's code generator. Each call has an LLVM context of its own.
#include "compiler/jit/code_generator.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <mutex>
#include <stdexcept>

#include "compiler/jit/target.hpp"
#include "compiler/passes/lower/passes.hpp"
#include "compiler/passes/pipeline.hpp"

namespace refcl::compiler::jit {
namespace {

// Lends out target machines, whose tables take longer to set up than a small kernel takes to optimize.
class BorrowedMachine {
 public:
  explicit BorrowedMachine(unsigned level) : level_(level), machine_(take_idle()) {
    if (machine_ == nullptr) machine_ = create_target_machine(level);
  }
  ~BorrowedMachine() {
    machine_->setOptLevel(llvm::CodeGenOptLevel::Default);
    const std::lock_guard lock(mutex);
    idle[level_].push_back(std::move(machine_));
  }

  llvm::TargetMachine& operator*() const { return *machine_; }

 private:
  std::unique_ptr<llvm::TargetMachine> take_idle() const {
    const std::lock_guard lock(mutex);
    return idle[level_].empty() ? nullptr : idle[level_].pop_back_val();
  }

  static inline std::mutex mutex;
  static inline std::map<unsigned, llvm::SmallVector<std::unique_ptr<llvm::TargetMachine>>> idle;

  const unsigned level_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

class Compilation {
 public:
  Compilation(const Device& device, std::string_view bitcode) : machine_(device.generation.x86_level) {
    context_.setDiscardValueNames(true);
    context_.setDiagnosticHandlerCallBack(note_error, &errors_);
    auto module = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "program"), context_, true);
    if (!module) throw std::runtime_error(llvm::toString(module.takeError()));
    module_ = std::move(*module);
  }

  llvm::Module& module() { return *module_; }
  llvm::TargetMachine& machine() { return *machine_; }

  std::string emit_object() {
    passes::lower_half_fma(*module_);
    passes::keep_loads_masked(*module_, machine());
    passes::sink_gather_addresses(*module_);
    passes::split_long_blocks(*module_);
    // A fault of the passes is better found here than as a crash in the application's process.
    llvm::raw_string_ostream errors(errors_);
    if (llvm::verifyModule(*module_, &errors)) throw std::runtime_error("invalid code was generated: " + errors_);

    llvm::SmallString<0> object;
    llvm::raw_svector_ostream stream(object);
    llvm::legacy::PassManager passes;
    if (machine().addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
      throw std::runtime_error("LLVM cannot write object code for this processor");
    }
    passes.run(*module_);
    if (!errors_.empty()) throw std::runtime_error(errors_);
    return std::string(object);
  }

 private:
  // Left to itself, LLVM prints a diagnostic, and exits after an error.
  static void note_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
    if (diagnostic->getSeverity() != llvm::DS_Error) return;
    llvm::raw_string_ostream stream(*static_cast<std::string*>(errors));
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
  }

  std::string errors_;
  BorrowedMachine machine_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

// Checks add several blocks for each access, and LLVM's analysis of live values takes the product of the blocks and the
// values. Without optimization its time is linear, and such code spends most of its own in the checker anyway.
// Likewise for the judge's calls, of which an unrolled loop has thousands.
bool is_too_long_to_optimize(const llvm::Module& module, const Device& device, Specialization::Form form) {
  constexpr std::size_t kMostBlocks = 1000;
  const bool is_quick = form == Specialization::Form::quick;
  const unsigned most_varied_instructions = is_quick ? 4000 : 20000;
  if (device.generation.variation != Variation::none && module.getInstructionCount() > most_varied_instructions)
    return true;
  if (!device.checks.any() || !is_quick) return false;
  return llvm::any_of(module, [](const llvm::Function& function) { return function.size() > kMostBlocks; });
}

}  // namespace

KernelObject generate_kernel(const Device& device, const Excerpts& program, std::size_t index,
                             const Specialization& specialization) {
  const Module& module = program.module();
  const Kernel& kernel = module.kernels.at(index);
  Compilation compilation(device, program.with_kernel(index));
  auto [layout, check_tables, probes] =
      passes::lower_kernel(compilation.module(), kernel, module.sources, device, specialization, compilation.machine());
  KernelObject object{.layout = layout, .check_tables = std::move(check_tables), .probes = std::move(probes)};
  object.uses_program_variables = llvm::any_of(compilation.module().globals(), [](const auto& variable) {
    return variable.isDeclarationForLinker() && variable.isConstantUsed();
  });
  if (specialization.is_unoptimized || is_too_long_to_optimize(compilation.module(), device, specialization.form))
    compilation.machine().setOptLevel(llvm::CodeGenOptLevel::None);
  object.bytes = compilation.emit_object();
  return object;
}

std::string generate_program_variables(const Device& device, const Excerpts& program) {
  Compilation compilation(device, program.module().bitcode);
  passes::lower_program_variables(compilation.module(), device, compilation.machine());
  return compilation.emit_object();
}

}  // namespace refcl::compiler::jit
