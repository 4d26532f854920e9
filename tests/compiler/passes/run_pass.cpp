// run_pass FILE: applies the pass that the file's first line names ("; PASS: name") to its IR, and prints the result.
// A pass on the item function takes @item, one on the kernel takes @kernel, and the vectorizer takes @tile.
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <fstream>
#include <functional>
#include <map>

#include "compiler/instrument/add_checks.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/instrument/vary.hpp"
#include "compiler/ir/item_function.hpp"
#include "compiler/jit/target.hpp"
#include "compiler/module.hpp"
#include "compiler/passes/lower/passes.hpp"
#include "compiler/passes/optimize/optimizer.hpp"
#include "compiler/passes/optimize/passes.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/passes/screen/passes.hpp"
#include "compiler/passes/semantics/passes.hpp"
#include "compiler/support/llvm_setup.hpp"
#include "compiler/vectorize/vectorize.hpp"
#include "compiler/vectorize/widen_masks.hpp"

namespace refcl::compiler::passes {
namespace {

constexpr unsigned kSubGroupSize = 8;

// Gives each argument 128 bytes.
Kernel describe(const llvm::Function& function) {
  Kernel kernel;
  for (const llvm::Argument& parameter : function.args()) {
    const llvm::Type* type = parameter.getType();
    const bool is_local = type->isPointerTy() && type->getPointerAddressSpace() == 3;
    kernel.arguments.push_back({.kind = is_local ? Argument::Kind::local_pointer : Argument::Kind::value,
                                .name = parameter.getName().str(),
                                .offset = kernel.arguments_size,
                                .size = parameter.getPassPointeeByValueCopySize(function.getDataLayout())});
    kernel.arguments_size += 128;
  }
  return kernel;
}

void add_checks(llvm::Function& kernel, const Checks& checks) {
  instrument::mark_program(*kernel.getParent());
  instrument::note_source_rules(*kernel.getParent(), checks);
  instrument::add_checks(kernel, {}, checks);
}

void print_written_arguments(const llvm::Function& kernel) {
  llvm::outs() << "; written:";
  for (const bool is_written : instrument::written_arguments(kernel)) llvm::outs() << (is_written ? " yes" : " no");
  llvm::outs() << "\n";
}

// 0 lanes leave the tile to the cost model.
void vectorize_tile(llvm::Module& module, const llvm::TargetMachine& machine, Optimizer& optimizer, unsigned lanes) {
  const auto scalarize = [&](llvm::Function& function) { optimizer.scalarize(function); };
  const Specialization groups{.sides = {{{.length = 64, .multiple = 64}}}};
  llvm::Function& function = *module.getFunction("tile");
  const auto tile = vectorize::vectorize(
      function, {vectorize::Simd(machine), groups, lanes, kStackBudget, true, false, scalarize, &optimizer.analyses()});
  llvm::outs() << (tile ? "; vector code\n" : "; scalar code\n");
  optimizer.optimize_item_loop(function);
}

// Long blocks from a short file: a store of the number n stands for n such stores.
llvm::Module& repeat_stores(llvm::Module& module) {
  for (llvm::Instruction& instruction : llvm::instructions(module.getFunction("item"))) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr) continue;
    for (auto count = llvm::cast<llvm::ConstantInt>(store->getValueOperand())->getZExtValue(); count > 1; --count)
      store->clone()->insertBefore(instruction.getIterator());
  }
  return module;
}

void apply(const std::string& pass, llvm::Module& module, abi::KernelLayout& layout) {
  const auto machine = jit::create_target_machine(3);
  Optimizer optimizer(*machine);
  llvm::Function* item = module.getFunction("item");
  llvm::Function* kernel = module.getFunction("kernel");
  const std::map<std::string, std::function<void()>> passes = {
      {"keep_kernel", [&] { keep_kernel(module, *kernel); }},
      {"keep_program_variables", [&] { keep_program_variables(module); }},
      {"lower_handles", [&] { lower_handles(module); }},
      {"narrow_loads", [&] { instrument::narrow_loads(*kernel); }},
      {"promote_variables", [&] { instrument::promote_variables(*kernel); }},
      {"mark_subscripts", [&] { instrument::mark_subscripts(*kernel); }},
      {"written_arguments", [&] { print_written_arguments(*kernel); }},
      {"check_bounds", [&] { add_checks(*kernel, {.bounds = true}); }},
      {"check_races", [&] { add_checks(*kernel, {.races = true}); }},
      {"check_divergence", [&] { add_checks(*kernel, {.divergence = true}); }},
      {"check_initialization", [&] { add_checks(*kernel, {.initialization = true}); }},
      {"check_hazards", [&] { add_checks(*kernel, {.hazards = true}); }},
      {"check_marks", [&] { add_checks(*kernel, {.marks = true}); }},
      {"stop_where_unscreenable", [&] { stop_where_unscreenable(module); }},
      {"hoist_access_checks", [&] { hoist_access_checks(*item); }},
      {"merge_checks", [&] { merge_checks(*item); }},
      {"join_access_checks", [&] { join_access_checks(*item); }},
      {"lower_tests", [&] { lower_tests(module); }},
      {"vary", [&] { instrument::vary(*kernel, Variation::standard); }},
      {"vary_relaxed", [&] { instrument::vary(*kernel, Variation::relaxed); }},
      {"retarget", [&] { retarget(module, *machine); }},
      {"drop_assumptions", [&] { drop_assumptions(module); }},
      {"remove_traps", [&] { remove_traps(*item); }},
      {"define_arithmetic", [&] { define_arithmetic(module); }},
      {"flush_denormals", [&] { flush_denormals(module); }},
      {"lower_printf", [&] { lower_printf(module); }},
      {"wrap_kernel", [&] { wrap_kernel(*kernel, describe(*kernel)); }},
      {"place_local_variables", [&] { place_local_variables(module, layout); }},
      {"promote_scalars", [&] { promote_scalars(*item); }},
      {"inline_calls", [&] { inline_calls(*item, optimizer, false); }},
      {"bind_work_item", [&] { bind_work_item(*item, kSubGroupSize); }},
      {"expand_shifts", [&] { expand_shifts(*item); }},
      {"forward_volatile_copies", [&] { forward_volatile_copies(*item); }},
      {"narrow_sums", [&] { narrow_sums(*item); }},
      {"widen_walks", [&] { widen_walks(*item, {0}, optimizer.analyses()); }},
      {"specialize", [&] { specialize(*item, {.local_size = {16, 4, 1}, .has_small_ids = true}); }},
      {"optimize", [&] { optimizer.optimize(*item); }},
      {"optimize_with_apart_buffers", [&] { Optimizer(*machine, true, {0, 8}).optimize(*item); }},
      {"version_checked_loops", [&] { version_checked_loops(*item, optimizer.analyses()); }},
      {"restore_redirections", [&] { restore_redirections(*item); }},
      {"place_private_variables", [&] { place_private_variables(*item, layout, false); }},
      {"cut_regions", [&] { cut_regions(*item, layout, SavedShapes()); }},
      {"vectorize", [&] { vectorize_tile(module, *machine, optimizer, 8); }},
      {"vectorize_if_faster", [&] { vectorize_tile(module, *machine, optimizer, 0); }},
      {"widen_masks", [&] { vectorize::widen_masks(*module.getFunction("tile"), vectorize::Simd(*machine)); }},
      {"lower_local_atomics", [&] { lower_local_atomics(*item); }},
      {"skip_idle_atomics", [&] { skip_idle_atomics(*item); }},
      {"sink_gather_addresses", [&] { sink_gather_addresses(module); }},
      {"keep_loads_masked", [&] { keep_loads_masked(module, *machine); }},
      {"keep_loads_masked_avx512", [&] { keep_loads_masked(module, *jit::create_target_machine(4)); }},
      {"split_long_blocks", [&] { split_long_blocks(repeat_stores(module)); }},
      {"build_regions",
       [&] {
         build_regions(*item, layout, cut_regions(*item, layout, SavedShapes()), {.simd = vectorize::Simd(*machine)},
                       optimizer);
       }},
  };
  passes.at(pass)();
}

void print(const abi::KernelLayout& layout) {
  llvm::outs() << "; alignment=" << layout.alignment << " local=" << layout.local_variables_size
               << " private_per_group=" << layout.private_size_per_group
               << " private_per_item=" << layout.private_size_per_item << " uniforms=" << layout.uniforms_size
               << " saved_per_item=" << layout.saved_size_per_item
               << " first_sub_group_region=" << layout.first_sub_group_region << ";\n";
}

int run(const char* path) {
  set_up_llvm();
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const auto module = llvm::parseAssemblyFile(path, diagnostic, context);
  if (module == nullptr) {
    diagnostic.print("run_pass", llvm::errs());
    return 1;
  }
  std::string pass;
  std::ifstream(path) >> pass >> pass >> pass;
  abi::KernelLayout layout;
  try {
    apply(pass, *module, layout);
  } catch (const std::runtime_error& error) {
    llvm::outs() << "refused: " << error.what() << "\n";
    return 0;
  }
  print(layout);
  module->print(llvm::outs(), nullptr);
  return llvm::verifyModule(*module, &llvm::errs()) ? 1 : 0;
}

}  // namespace
}  // namespace refcl::compiler::passes

int main(int argc, char** argv) { return argc == 2 ? refcl::compiler::passes::run(argv[1]) : 2; }
