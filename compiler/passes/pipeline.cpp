// The order of the passes.
#include "compiler/passes/pipeline.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <stdexcept>

#include "compiler/abi/printf.hpp"
#include "compiler/coverage/probes.hpp"
#include "compiler/debug/passes.hpp"
#include "compiler/instrument/add_checks.hpp"
#include "compiler/instrument/vary.hpp"
#include "compiler/ir/has_loop.hpp"
#include "compiler/ir/item_function.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/library/library.hpp"
#include "compiler/passes/lower/passes.hpp"
#include "compiler/passes/optimize/optimizer.hpp"
#include "compiler/passes/optimize/passes.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/passes/screen/passes.hpp"
#include "compiler/passes/semantics/passes.hpp"
#include "compiler/passes/sub_groups/passes.hpp"
#include "compiler/vectorize/vectorize.hpp"

namespace refcl::compiler::passes {
namespace {

using Form = Specialization::Form;

// Their offsets among the arguments, or none.
std::vector<std::uint64_t> buffers_if(bool condition, const Kernel& kernel) {
  std::vector<std::uint64_t> offsets;
  for (const Argument& argument : kernel.arguments) {
    if (condition && argument.is_buffer()) offsets.push_back(argument.offset);
  }
  return offsets;
}

// The kernel with all that it calls.
llvm::Function& gather(llvm::Module& module, const Kernel& description, const Device& device) {
  const llvm::WeakTrackingVH kernel = module.getFunction(description.name);  // follows it when it is replaced
  if (kernel == nullptr) throw std::runtime_error("the program does not define it");
  const bool is_for_debugger = is_debugged(device, description);
  // Clang folds the uses of a constant, which a debugger should still show. The checks must see the same objects.
  keep_kernel(module, llvm::cast<llvm::Function>(*kernel), is_for_debugger && !device.checks.any());
  if (is_for_debugger) {
    debug::merge_kernel_stub(llvm::cast<llvm::Function>(*kernel));
    debug::declare_local_variables(module);
  }
  if (device.checks.any()) use_callers_lines(module, llvm::cast<llvm::Function>(*kernel));
  if (device.lock_step) add_lock_steps(llvm::cast<llvm::Function>(*kernel));
  order_waits(llvm::cast<llvm::Function>(*kernel), description.required_sub_group_size || device.lock_step);
  instrument::vary(llvm::cast<llvm::Function>(*kernel), device.generation.variation);
  if (device.flushes_denormals) flush_denormals(module);
  link_builtins(module);
  describe_sub_group_intrinsics(module);
  if (description.required_sub_group_size) fix_max_sub_group_size(module, *description.required_sub_group_size);
  lower_handles(module);
  return llvm::cast<llvm::Function>(*kernel);
}

// Instrumenting inlines and folds, which would exploit whatever is still undefined.
abi::check::Tables make_checked(llvm::Function& kernel, const std::vector<SourceFile>& sources, Checks checks,
                                bool screens) {
  checks.screens = screens;
  instrument::note_source_rules(*kernel.getParent(), checks);
  drop_ub_attributes(*kernel.getParent());
  define_arithmetic(*kernel.getParent());
  return instrument::add_checks(kernel, sources, checks);
}

// For the host, and with every operation's meaning fixed.
void prepare(llvm::Module& module, const llvm::TargetMachine& machine, const Device& device, bool is_for_debugger) {
  retarget(module, machine, is_for_debugger);
  drop_assumptions(module, device.poisons_private_memory);
  if (!device.checks.any()) define_arithmetic(module);
  lower_printf(module);
}

void lower_for_debugger(llvm::Function& function, const Kernel& kernel, unsigned sub_group_size,
                        abi::KernelLayout& layout) {
  llvm::Module& module = *function.getParent();
  debug::describe_variables(module);
  llvm::Function& item = wrap_kernel(function, kernel);
  place_local_variables(module, layout);
  lower_sub_group_calls(module, sub_group_size, layout);
  debug::keep_functions(item, sub_group_size, layout);
}

void optimize_bounds_checks(llvm::Function& function, Optimizer& optimizer) {
  restore_redirections(function);
  if (!has_loop(function) || !version_checked_loops(function, optimizer.analyses())) return;
  optimizer.optimize(function);
  restore_redirections(function);
}

void optimize_functions(llvm::Function& item, const Specialization& groups, bool is_checked, Optimizer& optimizer) {
  for (llvm::Function& function : *item.getParent()) {
    if (function.isDeclaration()) continue;
    if (groups.screens && has_loop(function)) {
      optimizer.shape_loops(function);
      hoist_access_checks(function);
    }
    const bool has_fast_checks = is_checked && groups.form != Form::quick;
    if (has_fast_checks && has_loop(function)) optimizer.drop_implied_tests(function);
    groups.is_unoptimized ? optimizer.optimize_lightly(function) : optimizer.optimize(function);
    if (has_fast_checks && !groups.screens) optimize_bounds_checks(function, optimizer);
    if (groups.screens) {
      merge_checks(function);
      join_access_checks(function);
    }
    if (groups.form != Form::quick && &function != &item) optimizer.optimize_loops(function);
    remove_traps(function);
  }
}

// Makes the functions of the regions from the item function.
void build_code(llvm::Function& item, abi::KernelLayout& layout, Specialization groups, const Device& device,
                unsigned sub_group_size, llvm::TargetMachine& machine, Optimizer& optimizer) {
  const auto scalarize = [&](llvm::Function& tile) { optimizer.scalarize(tile); };
  vectorize::Request request{.simd = vectorize::Simd(machine),
                             .groups = groups,
                             .lanes = device.generation.tile_width,
                             .stack_budget = kStackBudget,
                             .may_autotune = !device.checks.any(),  // each form has its own tables
                             .may_transpose = false,
                             .scalarize = scalarize,
                             .analyses = &optimizer.analyses()};
  if (build_sub_group_tiles(item, layout, request, sub_group_size, optimizer)) return;
  lower_sub_group_calls(*item.getParent(), sub_group_size, layout);
  bind_work_item(item, sub_group_size);

  if (!place_private_variables(item, layout, groups.form == Form::vector))
    groups.form = std::min(groups.form, Form::scalar);
  // Saved values lie in the order of x, so lanes can follow y only if there are none, or if a group is one column.
  const bool is_column = groups.local_size[0] == 1;
  const Regions regions =
      cut_regions(item, layout, groups.form == Form::vector && !is_column ? shapes_at_barriers(item) : SavedShapes());
  request.groups = groups;
  request.may_transpose = regions.count == 1 || is_column;
  build_regions(item, layout, regions, request, optimizer);
}

}  // namespace

LoweredKernel lower_kernel(llvm::Module& module, const Kernel& kernel, const std::vector<SourceFile>& sources,
                           const Device& device, const Specialization& specialization, llvm::TargetMachine& machine) {
  LoweredKernel lowered;
  abi::KernelLayout& layout = lowered.layout;
  Optimizer optimizer(machine, specialization.form != Form::quick,
                      buffers_if(specialization.has_apart_buffers, kernel));

  if (device.checks.any()) instrument::mark_program(module);
  llvm::Function& function = gather(module, kernel, device);
  const unsigned sub_group_size = kernel.required_sub_group_size.value_or(device.sub_group_size);
  if (device.checks.any()) {
    lowered.check_tables = make_checked(function, sources, device.checks, specialization.screens);
    lowered.check_tables->sub_group_size = sub_group_size;
  }
  prepare(module, machine, device, is_debugged(device, kernel));
  if (specialization.screens) stop_where_unscreenable(module);
  lowered.probes = coverage::lower_probes(module, layout);
  if (is_debugged(device, kernel)) {
    lower_for_debugger(function, kernel, sub_group_size, layout);
    return lowered;
  }

  Specialization groups = specialization;
  // What one work-item prints should stay together.
  if (module.getFunction(abi::kPrintfFunction) != nullptr) groups.form = std::min(groups.form, Form::scalar);
  llvm::Function& item = wrap_kernel(function, kernel);
  place_local_variables(module, layout);
  inline_calls(item, optimizer, groups.form == Form::vector);
  bind_work_item(item, sub_group_size);
  if (groups.form != Form::quick) {
    forward_volatile_copies(item);
    expand_shifts(item);
    optimizer.tidy(item);
    narrow_sums(item);
    specialize(item, specialization);
  }
  optimize_functions(item, groups, device.checks.any(), optimizer);
  if (groups.form != Form::quick && !device.checks.any() && has_loop(item))
    widen_walks(item, buffers_if(groups.has_small_buffers, kernel), optimizer.analyses());
  if (specialization.screens && lowered.check_tables)
    lowered.check_tables->uses = object_uses(module, *lowered.check_tables, kernel);

  build_code(item, layout, groups, device, sub_group_size, machine, optimizer);
  if (specialization.screens) lower_tests(module);
  return lowered;
}

void lower_program_variables(llvm::Module& module, const Device& device, const llvm::TargetMachine& machine) {
  keep_program_variables(module, device.checks.gap());
  retarget(module, machine);
}

}  // namespace refcl::compiler::passes
