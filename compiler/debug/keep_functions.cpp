// Gives the intrinsics bodies that ask the host, where other code has them replaced after inlining.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/abi/launch.hpp"
#include "compiler/abi/work_item.hpp"
#include "compiler/debug/current_work_item.hpp"
#include "compiler/debug/passes.hpp"
#include "compiler/ir/item_function.hpp"
#include "compiler/ir/variable_area.hpp"

namespace refcl::compiler::debug {
namespace {

using Builder = llvm::IRBuilder<>;

// Stack for what a kernel calls on the host, such as printf and the checker, and for a signal handler.
constexpr std::uint64_t kStackForHost = 96 << 10;
constexpr std::uint64_t kSpillsPerInstruction = 16;
constexpr llvm::Align kStackAlignment = llvm::Align::Constant<abi::kAlignment>();

// Does nothing, and returns false, if no code calls the intrinsic.
bool define(llvm::Module& module, llvm::StringRef name, llvm::function_ref<llvm::Value*(Builder&, llvm::Type*)> body) {
  llvm::Function* intrinsic = module.getFunction(name);
  if (intrinsic == nullptr || intrinsic->use_empty()) return false;
  intrinsic->setAttributes({});
  intrinsic->setLinkage(llvm::GlobalValue::InternalLinkage);
  Builder builder(llvm::BasicBlock::Create(module.getContext(), "", intrinsic));
  llvm::Value* result = body(builder, intrinsic->getReturnType());
  result->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(result);
  return true;
}

std::size_t offset_in_work_item(Parameter parameter) {
  if (parameter == kGroup) return offsetof(abi::WorkItem, group);
  if (parameter == kLinearId) return offsetof(abi::WorkItem, linear_id);
  return offsetof(abi::WorkItem, local_id) + (parameter - kIdX) * sizeof(std::uint64_t);
}

void define_ids(llvm::Module& module, unsigned sub_group_size) {
  for (const ParameterIntrinsic& intrinsic : kParameterIntrinsics) {
    define(module, intrinsic.name, [&](Builder& builder, llvm::Type* type) {
      return load_field(builder, type, current_work_item(builder), offset_in_work_item(intrinsic.parameter));
    });
  }
  define(module, kSubGroupSizeIntrinsic,
         [&](Builder& builder, llvm::Type*) { return builder.getInt32(sub_group_size); });
}

bool define_barrier(llvm::Module& module, llvm::StringRef name, std::uint32_t next_region) {
  return define(module, name, [&](Builder& builder, llvm::Type*) {
    return builder.CreateCall(
        module.getOrInsertFunction("__refcl_wait_for_region", builder.getVoidTy(), builder.getInt32Ty()),
        builder.getInt32(next_region));
  });
}

// As if all functions were running at once.
std::uint64_t stack_size(const llvm::Module& module) {
  const llvm::DataLayout& types = module.getDataLayout();
  VariableArea stack;
  const auto add = [&](std::uint64_t size, llvm::Align alignment) { stack.add(size + alignment.value(), alignment); };
  for (const llvm::Function& function : module) {
    add(kSpillsPerInstruction * function.getInstructionCount(), kStackAlignment);
    for (const llvm::Argument& parameter : function.args())
      add(parameter.getPassPointeeByValueCopySize(types), parameter.getParamAlign().valueOrOne());
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (variable == nullptr) continue;
      if (!variable->isStaticAlloca()) throw std::runtime_error("it allocates private memory at run time");
      add(variable->getAllocationSize(types)->getFixedValue(), variable->getAlign());
    }
  }
  return llvm::alignTo(stack.size() + kStackForHost, kStackAlignment);
}

// The program's functions are left as they are written, and the built-in library's only made fit to unwind.
void keep_frame(llvm::Function& function) {
  function.setUWTableKind(llvm::UWTableKind::Async);
  function.addFnAttr("frame-pointer", "all");
  if (function.getSubprogram() != nullptr) {
    for (const auto kind : {llvm::Attribute::AlwaysInline, llvm::Attribute::MinSize, llvm::Attribute::OptimizeForSize})
      function.removeFnAttr(kind);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() == nullptr)
      throw std::runtime_error("a call of '" + call->getCalledOperand()->getName().str() +
                               "' does not match its definition");
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  }
}

// An abi::WorkItemFunction. The item function's other parameters are unused until it is cut into regions.
llvm::Function& make_work_item_function(llvm::Function& item) {
  Builder builder(item.getContext());
  const auto parameters = item.getFunctionType()->params();
  auto* function = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), parameters.take_front(2), false),
                                          llvm::GlobalValue::InternalLinkage, "refcl_work_item", item.getParent());
  function->splice(function->end(), &item);
  for (const Parameter parameter : {kGroup, kArguments})
    item.getArg(parameter)->replaceAllUsesWith(function->getArg(parameter));
  function->back().getTerminator()->eraseFromParent();
  builder.SetInsertPoint(&function->back());
  builder.CreateRetVoid();
  return *function;
}

llvm::Function& make_region(llvm::Function& item, std::uint64_t stack_size, std::uint64_t stack_stride) {
  llvm::Function& region = create_region_function(item, "refcl_work_items");
  Builder builder(llvm::BasicBlock::Create(item.getContext(), "", &region));
  const std::array<llvm::Value*, 6> arguments = {
      region.getArg(kGroup),          region.getArg(kArguments),    region.getArg(region.arg_size() - 1),
      &make_work_item_function(item), builder.getInt64(stack_size), builder.getInt64(stack_stride)};
  const auto types = llvm::to_vector(llvm::map_range(arguments, [](llvm::Value* value) { return value->getType(); }));
  auto* type = llvm::FunctionType::get(builder.getInt32Ty(), types, false);
  builder.CreateRet(
      builder.CreateCall(item.getParent()->getOrInsertFunction("__refcl_run_work_items", type), arguments));
  return region;
}

}  // namespace

void keep_functions(llvm::Function& item, unsigned sub_group_size, abi::KernelLayout& layout) {
  llvm::Module& module = *item.getParent();
  define_ids(module, sub_group_size);
  const bool group_waits = define_barrier(module, kWorkGroupBarrier, abi::kAfterWorkGroupBarrier);
  const bool sub_group_waits = define_barrier(module, kSubGroupBarrier, abi::kAfterSubGroupBarrier);
  layout.first_sub_group_region = abi::kAfterSubGroupBarrier;

  const std::uint64_t size = stack_size(module);
  if (group_waits || sub_group_waits) {
    layout.private_size_per_item = size;
  } else if (size > abi::kStackSize) {
    layout.private_size_per_group = size;
  }
  llvm::Constant* region =
      &make_region(item, layout.private_size_per_item + layout.private_size_per_group, layout.private_size_per_item);
  item.eraseFromParent();

  auto* type = llvm::ArrayType::get(region->getType(), abi::kAfterSubGroupBarrier + 1);
  auto* table = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(abi::kRegionTable, type));
  table->setInitializer(llvm::ConstantArray::get(type, {region, region, region}));
  table->setConstant(true);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) keep_frame(function);
  }
}

}  // namespace refcl::compiler::debug
