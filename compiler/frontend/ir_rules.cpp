// Checks IR, and words its faults in terms of the source.
#include "compiler/frontend/ir_rules.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/spir.hpp"
#include "compiler/library/library.hpp"

namespace refcl::compiler {
namespace {

constexpr llvm::StringLiteral kReservedPrefix = "__refcl_";
constexpr unsigned kMaxVectorLength = 256;  // with Clang's attributes; OpenCL C's own types end at 16
constexpr unsigned kMaxCallDepth = 2000;
// LLVM takes quadratic time or memory in each of these, or worse.
constexpr unsigned kMaxLoopDepth = 256;
constexpr unsigned kMaxArguments = 10'000;  // more than the longs that CL_DEVICE_MAX_PARAMETER_SIZE holds
constexpr unsigned kMaxCases = 20'000;
constexpr std::string_view kNoAssembly = "refcl does not support inline assembly";

std::string source_name(const llvm::Value& symbol) {
  llvm::StringRef name = symbol.getName();
  name.consume_front(spir::kKernelBodyPrefix);
  return llvm::demangle(name);
}

std::string place_of(const llvm::Instruction& instruction) {
  const llvm::DebugLoc& place = instruction.getDebugLoc();
  return place ? fmt::format("{}:{}:{}", place->getFilename().str(), place.getLine(), place.getCol()) : "";
}

std::string place_of_use(const llvm::Value& value) {
  std::string place;  // uses are listed last first
  for (const llvm::User* user : value.users())
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) place = place_of(*instruction);
  return place;
}

// These have no definition: the passes replace them.
bool is_lowered(const llvm::GlobalValue& symbol) {
  constexpr std::array kNames = {"printf", "__translate_sampler_initializer"};
  const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
  return function != nullptr && (function->isIntrinsic() || llvm::is_contained(kNames, symbol.getName()));
}

void check_instruction(const llvm::Instruction& instruction, Log& log) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call != nullptr && call->isInlineAsm()) log.error(place_of(instruction), kNoAssembly);
  if (call != nullptr && call->arg_size() > kMaxArguments)
    log.error(place_of(instruction), fmt::format("a call or a kernel may have at most {} arguments", kMaxArguments));
  const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction);
  if (choice != nullptr && choice->getNumCases() > kMaxCases)
    log.error(place_of(instruction), fmt::format("a switch may have at most {} cases", kMaxCases));
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
  if (variable != nullptr && !llvm::isa<llvm::ConstantInt>(variable->getArraySize()))
    log.error(place_of(instruction), "OpenCL C does not allow storage whose size is not constant");
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  const llvm::Type* type = store != nullptr ? store->getValueOperand()->getType() : instruction.getType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (vector != nullptr && vector->getNumElements() > kMaxVectorLength && !log.failed())
    log.error(place_of(instruction), fmt::format("a vector may have at most {} components", kMaxVectorLength));
}

void check_definitions(const llvm::Module& ir, Log& log) {
  for (const llvm::GlobalObject& symbol : ir.global_objects()) {
    if (!symbol.isDeclaration() || symbol.use_empty() || is_lowered(symbol) || is_builtin(symbol.getName())) continue;
    log.error(place_of_use(symbol),
              fmt::format("undefined {} '{}'", symbol.getValueType()->isFunctionTy() ? "function" : "variable",
                          source_name(symbol)));
  }
}

// Two objects can disagree about a function, and the linker joins them all the same.
void check_call_types(const llvm::Module& ir, Log& log) {
  for (const llvm::Function& function : ir) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || call->getCalledFunction() != nullptr) continue;
      const llvm::Value* callee = call->getCalledOperand()->stripPointerCasts();
      log.error(place_of(*call),
                llvm::isa<llvm::GlobalValue>(callee)
                    ? fmt::format("the call does not match the definition of '{}'", source_name(*callee))
                    : "OpenCL C does not allow calls through a pointer");
    }
  }
}

// Follows calls from the kernels. Inlining puts a function's loops inside those around its call.
class NestingCheck {
 public:
  // The deepest of each that a call of a function leads to.
  struct Depths {
    unsigned calls = 0;
    unsigned loops = 0;
  };

  explicit NestingCheck(Log& log) : log_(log) {}

  Depths visit(const llvm::Function& function) {
    if (const auto [known, is_new] = depths_.try_emplace(&function); !is_new) return known->second;
    active_.insert(&function);
    const llvm::LoopInfo loops(llvm::DominatorTree(const_cast<llvm::Function&>(function)));
    Depths deepest;
    for (const llvm::BasicBlock& block : function) {
      const unsigned loop_depth = log_.failed() ? 0 : loops.getLoopDepth(&block);  // slow in a nest that is too deep
      for (const llvm::Instruction& instruction : block) {
        const Depths inner = follow(instruction);
        deepest = {std::max(deepest.calls, inner.calls), std::max(deepest.loops, loop_depth + inner.loops)};
        if (deepest.calls > kLongestChain && !log_.failed())
          log_.error(place_of(instruction), fmt::format("calls may nest at most {} deep", kMaxCallDepth));
        if (deepest.loops > kMaxLoopDepth && !log_.failed())
          log_.error(place_of(instruction), fmt::format("loops may nest at most {} deep", kMaxLoopDepth));
      }
    }
    active_.erase(&function);
    return depths_[&function] = deepest;
  }

 private:
  static constexpr unsigned kLongestChain = kMaxCallDepth + 1;  // a kernel first calls its own body

  Depths follow(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || callee->isDeclaration()) return {};
    if (active_.contains(callee))
      log_.error(place_of(*call),
                 fmt::format("recursive call to '{}': OpenCL C does not allow recursion", source_name(*callee)));
    const Depths inner = active_.size() <= kLongestChain ? visit(*callee) : Depths{.calls = kLongestChain};
    return {inner.calls + 1, inner.loops};
  }

  Log& log_;
  llvm::DenseMap<const llvm::Function*, Depths> depths_;
  llvm::DenseSet<const llvm::Function*> active_;
};

void check_variable_sizes(const llvm::Module& ir, const Device& device, Log& log) {
  for (const llvm::GlobalVariable& variable : ir.globals()) {
    if (!spir::is_program_variable(variable)) continue;
    const std::uint64_t size = ir.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (size > device.max_global_variable_size)
      log.error(fmt::format("variable '{}' takes {} bytes, but CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE is {}",
                            source_name(variable), size, device.max_global_variable_size));
  }
}

}  // namespace

void check_object(const llvm::Module& ir, Log& log) {
  for (const llvm::GlobalValue& symbol : ir.global_values()) {
    if (symbol.getName().starts_with(kReservedPrefix))
      log.error(place_of_use(symbol), fmt::format("the name '{}' is reserved", source_name(symbol)));
    if (!llvm::isa<llvm::Function, llvm::GlobalVariable>(symbol))
      log.error(place_of_use(symbol),
                fmt::format("'{}' is an alias, which refcl does not support", source_name(symbol)));
  }
  if (!ir.getModuleInlineAsm().empty()) log.error(kNoAssembly);
  for (const llvm::Function& function : ir)
    for (const llvm::Instruction& instruction : llvm::instructions(function)) check_instruction(instruction, log);
}

void check_executable(const llvm::Module& ir, const Device& device, Log& log) {
  check_definitions(ir, log);
  check_call_types(ir, log);
  check_variable_sizes(ir, device, log);
  NestingCheck nesting(log);
  for (const llvm::Function& function : ir)
    if (spir::is_kernel(function)) nesting.visit(function);
}

}  // namespace refcl::compiler
