// Finds a program's lines and branches in unoptimized IR, so that a program binary can be covered too.
//
// A block needs no probe of its own: it has run if one of the ways that lead straight to it was taken.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>
#include <set>

#include "compiler/coverage/probes.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler::coverage {
namespace {

using abi::coverage::Place;
using abi::coverage::Probe;

// Clang sends a jump out of a scope with variables through a switch on a hidden variable, which only gets constants.
bool is_exit_variable(const llvm::Value& value) {
  const auto is_switched_on = [](const llvm::User* user) {
    return llvm::isa<llvm::LoadInst>(user) && user->hasOneUse() && llvm::isa<llvm::SwitchInst>(user->user_back());
  };
  const auto stores_constant = [](const llvm::User* user) {
    return llvm::isa<llvm::StoreInst>(user) && llvm::isa<llvm::ConstantInt>(user->getOperand(0));
  };
  return llvm::isa<llvm::AllocaInst>(value) && llvm::any_of(value.users(), is_switched_on) &&
         llvm::all_of(value.users(), [&](const auto* user) { return is_switched_on(user) || stores_constant(user); });
}

// Clang makes `c ? 1 : 2` no branch.
void branch_for_constant_choices(llvm::Function& function) {
  llvm::SmallVector<llvm::SelectInst*> choices;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction);
    if (choice != nullptr && choice->getCondition()->getType()->isIntegerTy(1) &&
        llvm::isa<llvm::Constant>(choice->getTrueValue()) && llvm::isa<llvm::Constant>(choice->getFalseValue()))
      choices.push_back(choice);
  }
  for (llvm::SelectInst* choice : choices)
    llvm::SplitBlockAndInsertIfThen(choice->getCondition(), choice->getIterator(), /*Unreachable=*/false);
}

class Mapper {
 public:
  Mapper(llvm::Module& module, const std::deque<sources::NamedFile>& files)
      : files_(files),
        probe_function_(module.getOrInsertFunction(kProbeFunction, llvm::Type::getVoidTy(module.getContext()),
                                                   llvm::Type::getInt32Ty(module.getContext()))) {}

  void add(llvm::Function& function, bool is_kernel) {
    llvm::EliminateUnreachableBlocks(function);
    branch_for_constant_choices(function);
    exit_variable_ = nullptr;
    for (const llvm::Instruction& instruction : function.getEntryBlock()) {
      if (is_exit_variable(instruction)) exit_variable_ = &instruction;
    }

    const llvm::DISubprogram& declaration = *function.getSubprogram();
    indices_[&function] = map_.functions.size();
    abi::coverage::Function& described = map_.functions.emplace_back();
    described.name = name_of(function);
    described.is_kernel = is_kernel;
    described.place = place_of(declaration.getFilename(), declaration.getLine());
    described.entry = add_probe(function.getEntryBlock());
    const auto blocks = llvm::to_vector(llvm::make_pointer_range(function));
    for (llvm::BasicBlock* block : blocks) add_branch(*block->getTerminator(), described);
    add_lines(blocks, described);
  }

  abi::coverage::Map finish() {
    for (const auto& [function, index] : indices_) {
      std::set<std::uint32_t> callees;
      for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        const auto callee = indices_.find(call != nullptr ? call->getCalledFunction() : nullptr);
        if (callee != indices_.end()) callees.insert(callee->second);
      }
      map_.functions[index].callees.assign(callees.begin(), callees.end());
    }
    return std::move(map_);
  }

 private:
  // Overloaded functions differ only in their symbols.
  static std::string name_of(const llvm::Function& function) {
    return (function.getName().starts_with("_Z") ? function.getName() : function.getSubprogram()->getName()).str();
  }

  Place place_of(llvm::StringRef file, unsigned line) {
    const auto known = std::ranges::find(map_.files, file);
    const auto index = static_cast<std::uint32_t>(known - map_.files.begin());
    if (known == map_.files.end()) map_.files.push_back(file.str());
    return {index, line};
  }

  // The rest of its line.
  llvm::StringRef text_at(const llvm::DILocation& location) const {
    const auto file = std::ranges::find(files_, location.getFilename(), &sources::NamedFile::path);
    if (file == files_.end() || location.getLine() > file->lines.size()) return {};
    return file->lines[location.getLine() - 1].substr(location.getColumn() - 1);
  }

  // What Clang adds to leave a scope or to join two paths has the line of a brace, or of a statement that may not run.
  bool is_written(const llvm::Instruction& instruction) const {
    const llvm::DILocation* location = instruction.getDebugLoc();
    if (location == nullptr || location->getLine() == 0 || instruction.isLifetimeStartOrEnd()) return false;
    if (exit_variable_ != nullptr && llvm::getLoadStorePointerOperand(&instruction) == exit_variable_) return false;
    if (const auto* exit = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
      return exit_variable_ == nullptr || llvm::getLoadStorePointerOperand(exit->getCondition()) != exit_variable_;
    }
    if (!instruction.isTerminator()) return !text_at(*location).starts_with('}');
    if (instruction.getNumSuccessors() > 1) return true;
    const llvm::StringRef word = text_at(*location).take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    return word == "break" || word == "continue" || word == "return" || word == "goto";
  }

  Probe add_probe(llvm::BasicBlock& block) {
    llvm::IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
    builder.SetCurrentDebugLocation({});
    builder.CreateCall(probe_function_, builder.getInt32(map_.probe_count))->setDoesNotThrow();
    return probes_[&block] = map_.probe_count++;
  }

  Probe add_probe_on_way(llvm::Instruction& branch, unsigned way) {
    llvm::BasicBlock* target = branch.getSuccessor(way);
    auto* between = llvm::BasicBlock::Create(branch.getContext(), "", branch.getFunction(), target);
    llvm::BranchInst::Create(target, between);
    branch.setSuccessor(way, between);
    for (llvm::PHINode& phi : target->phis()) phi.setIncomingBlock(phi.getBasicBlockIndex(branch.getParent()), between);
    return add_probe(*between);
  }

  void add_branch(llvm::Instruction& branch, abi::coverage::Function& function) {
    if (branch.getNumSuccessors() < 2) return;
    std::vector<Probe> ways(branch.getNumSuccessors());
    for (unsigned way = 0; way < ways.size(); ++way) ways[way] = add_probe_on_way(branch, way);
    if (!is_written(branch)) return;
    if (llvm::isa<llvm::SwitchInst>(branch)) std::ranges::rotate(ways, ways.begin() + 1);
    const llvm::DILocation& location = *branch.getDebugLoc();
    function.branches.push_back(
        {place_of(location.getFilename(), location.getLine()), location.getColumn(), std::move(ways)});
  }

  void add_probes_before(const llvm::BasicBlock& block, std::set<Probe>& probes) const {
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen;
    for (llvm::SmallVector<const llvm::BasicBlock*> pending = {&block}; !pending.empty();) {
      const llvm::BasicBlock* next = pending.pop_back_val();
      if (const auto probe = probes_.find(next); probe != probes_.end()) {
        probes.insert(probe->second);
      } else if (seen.insert(next).second) {
        llvm::append_range(pending, llvm::predecessors(next));
      }
    }
  }

  void add_lines(llvm::ArrayRef<llvm::BasicBlock*> blocks, abi::coverage::Function& function) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::set<Probe>> lines;
    lines[{function.place.file, function.place.line}] = {function.entry};
    for (const llvm::BasicBlock* block : blocks) {
      std::set<Probe> probes;
      add_probes_before(*block, probes);
      for (const llvm::Instruction& instruction : *block) {
        if (!is_written(instruction)) continue;
        const Place place = place_of(instruction.getDebugLoc()->getFilename(), instruction.getDebugLoc().getLine());
        lines[{place.file, place.line}].insert(probes.begin(), probes.end());
      }
    }
    for (const auto& [place, probes] : lines)
      function.lines.push_back({{place.first, place.second}, {probes.begin(), probes.end()}});
  }

  const std::deque<sources::NamedFile>& files_;
  const llvm::FunctionCallee probe_function_;
  abi::coverage::Map map_;
  llvm::DenseMap<const llvm::Function*, std::uint32_t> indices_;
  llvm::DenseMap<const llvm::BasicBlock*, Probe> probes_;
  const llvm::Value* exit_variable_ = nullptr;  // of the function that is being added
};

}  // namespace

abi::coverage::Map add_probes(llvm::Module& module, const std::deque<sources::NamedFile>& files) {
  Mapper mapper(module, files);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.getSubprogram() == nullptr) continue;
    const bool is_stub = module.getFunction((spir::kKernelBodyPrefix + function.getName()).str()) != nullptr;
    // `__attribute__((const))` would let the optimizer drop a call, and its probes with it.
    function.removeFnAttr(llvm::Attribute::Memory);
    for (llvm::User* user : function.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) call->removeFnAttr(llvm::Attribute::Memory);
    }
    if (!is_stub)
      mapper.add(function, spir::is_kernel(function) || function.getName().starts_with(spir::kKernelBodyPrefix));
  }
  return mapper.finish();
}

}  // namespace refcl::compiler::coverage
