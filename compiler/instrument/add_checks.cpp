// The order of the instrumentation's steps.
#include "compiler/instrument/add_checks.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/catalog.hpp"
#include "compiler/instrument/control_marks.hpp"
#include "compiler/instrument/frame.hpp"
#include "compiler/instrument/hazards.hpp"
#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/simplification.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/no_source.hpp"

namespace refcl::compiler::instrument {
namespace {

llvm::SmallVector<llvm::Function*> program_functions(llvm::Module& module) {
  llvm::SmallVector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (is_program_function(function)) functions.push_back(&function);
  }
  return functions;
}

// In the kernel itself, the objects of its arguments are known without being passed.
void inline_body(llvm::Function& kernel) {
  for (llvm::CallInst* call : calls_in(kernel)) {
    llvm::Function* body = call->getCalledFunction();
    if (!body->getName().starts_with(spir::kKernelBodyPrefix) || !body->hasOneUse()) continue;
    llvm::InlineFunctionInfo info;
    if (llvm::InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess()) {
      body->eraseFromParent();
    }
    return;
  }
}

void expand_constant_addresses(llvm::Module& module, llvm::Function& function) {
  llvm::SmallVector<llvm::Constant*> variables;
  for (llvm::GlobalVariable& variable : module.globals()) variables.push_back(&variable);
  llvm::convertUsersOfConstantsToInstructions(variables, &function, /*RemoveDeadConstants=*/false);
}

}  // namespace

void mark_program(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) mark_program_function(function);
  }
  for (llvm::GlobalVariable& variable : module.globals()) Catalog::mark(variable);
}

void note_source_rules(llvm::Module& module, const Checks& checks) {
  for (llvm::Function* function : program_functions(module)) {
    if (checks.races || checks.marks) keep_source_types(*function);
    if (checks.marks) close_scope_exits(*function);
    if (checks.hazards || checks.marks) mark_hazards(*function, checks);
  }
}

abi::check::Tables add_checks(llvm::Function& kernel, const std::vector<SourceFile>& sources, const Checks& checks) {
  llvm::Module& module = *kernel.getParent();
  copy_structure_arguments(program_functions(module), kernel);
  inline_body(kernel);

  for (llvm::Function* function : program_functions(module)) {
    llvm::EliminateUnreachableBlocks(*function);
    expand_constant_addresses(module, *function);
    mark_subscripts(*function);
    // SPIR-V may come from an optimizer, which joins accesses into wider ones that need no more alignment.
    if (checks.alignment && !kernel.hasFnAttribute(kNoSourceAttribute)) restore_alignments(*function);
    narrow_loads(*function);
    load_pointers(*function);
    mark_escaping_variables(*function);
    promote_variables(*function);
  }
  const bool is_flattened = flatten_calls(kernel);
  const auto functions = program_functions(module);
  for (llvm::Function* function : functions) {
    if (is_flattened) expand_constant_addresses(module, *function);
    if (checks.races || checks.initialization) mark_seed_reads(*function);
  }

  Catalog catalog(kernel, sources, written_arguments(kernel), checks.screens);
  const bool has_lasting_objects = llvm::any_of(functions, [&](const llvm::Function* function) {
    return function != &kernel && may_pass_out_private_pointer(*function);
  });
  LastingObjects lasting_objects;
  Signatures signatures(functions, kernel, checks);
  for (llvm::Function* function : functions) {
    Frame frame(signatures.replacement(*function), function == &kernel, checks, catalog,
                has_lasting_objects ? &lasting_objects : nullptr);
    if (checks.races || checks.divergence || checks.arguments) check_synchronization(frame, signatures);
    expose_accesses(frame);
    instrument_values(frame, signatures);
  }
  signatures.erase_originals();
  lasting_objects.allocate();
  abi::check::Tables tables = catalog.finish(checks.gap());
  tables.has_marks = checks.marks;
  if (checks.screens) replace_exact_hooks(module, tables);
  return tables;
}

}  // namespace refcl::compiler::instrument
