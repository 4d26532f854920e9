// Makes and recognizes the parts of the item function.
#include "compiler/ir/item_function.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "compiler/abi/group.h"

namespace refcl::compiler {
namespace {

constexpr const char* kHasArguments = "refcl.has_arguments";

struct NamedType {
  const char* name;
  llvm::Type* type;
};

llvm::Function& create_function(llvm::Module& module, const llvm::Twine& name, llvm::Type* result,
                                llvm::ArrayRef<NamedType> further) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::SmallVector<NamedType> parameters = {{"group", builder.getPtrTy(spir::kConstant)},
                                             {"arguments", builder.getPtrTy()},
                                             {"uniforms", builder.getPtrTy()},
                                             {"saved", builder.getPtrTy()}};
  llvm::append_range(parameters, further);
  llvm::SmallVector<llvm::Type*> types;
  for (const NamedType& parameter : parameters) types.push_back(parameter.type);

  auto* function = llvm::Function::Create(llvm::FunctionType::get(result, types, false),
                                          llvm::GlobalValue::InternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addFnAttr(kHasArguments);
  function->addFnAttr(llvm::Attribute::NullPointerIsValid);
  function->addDereferenceableParamAttr(kGroup, sizeof(refcl_group));
  for (llvm::Argument& parameter : function->args()) {
    parameter.setName(parameters[parameter.getArgNo()].name);
    parameter.addAttr(llvm::Attribute::NoUndef);
    if (!parameter.getType()->isPointerTy()) continue;
    parameter.addAttr(llvm::Attribute::NoAlias);
    if (parameter.getArgNo() != kSaved) parameter.addAttr(llvm::Attribute::ReadOnly);
  }
  return *function;
}

bool calls(const llvm::Instruction& instruction, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == name;
}

}  // namespace

llvm::Function& create_item_function(llvm::Module& module) {
  llvm::Type* id = llvm::Type::getInt64Ty(module.getContext());
  llvm::Type* region = llvm::Type::getInt32Ty(module.getContext());
  return create_function(module, "item", region,
                         {{"x", id}, {"y", id}, {"z", id}, {"linear_id", id}, {"region", region}});
}

llvm::Function& create_region_function(llvm::Function& item, const llvm::Twine& name) {
  llvm::Function& function = create_function(*item.getParent(), name, item.getReturnType(), {{"span", item.getType()}});
  function.addDereferenceableParamAttr(kArguments, item.getParamDereferenceableBytes(kArguments));
  return function;
}

llvm::Function& create_tile_function(llvm::Function& item) {
  llvm::SmallVector<NamedType> numbers;
  for (const char* name : {"x", "y", "z", "column", "row", "room", "width", "items"}) {
    numbers.push_back({name, item.getArg(kIdX)->getType()});
  }
  llvm::Function& function =
      create_function(*item.getParent(), "tile", llvm::Type::getVoidTy(item.getContext()), numbers);
  // The region function says it of the same pointers, and inlining would spell it out on each access.
  for (const Parameter pointer : {kGroup, kArguments, kUniforms, kSaved})
    function.removeParamAttr(pointer, llvm::Attribute::NoAlias);
  return function;
}

const llvm::Argument* argument_block(const llvm::Function& function) {
  return function.hasFnAttribute(kHasArguments) ? function.getArg(kArguments) : nullptr;
}

llvm::Value* call_intrinsic(llvm::IRBuilder<>& builder, Parameter parameter) {
  const auto* intrinsic =
      llvm::find_if(kParameterIntrinsics, [&](const auto& other) { return other.parameter == parameter; });
  llvm::Type* type = builder.getInt64Ty();
  if (parameter == kGroup) type = builder.getPtrTy(spir::kConstant);
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call =
      builder.CreateCall(module.getOrInsertFunction(intrinsic->name, type), {}, parameter == kGroup ? "group" : "id");
  call->setDoesNotAccessMemory();
  return call;
}

llvm::Value* load_field(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* base, std::size_t offset,
                        const llvm::Twine& name) {
  llvm::Value* address = offset == 0 ? base : builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
  llvm::LoadInst* field = builder.CreateAlignedLoad(type, address, llvm::Align(1), name);
  field->setMetadata(llvm::LLVMContext::MD_noundef, llvm::MDNode::get(builder.getContext(), {}));
  return field;
}

bool is_launch_constant(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (load == nullptr || !load->isSimple()) return false;
  const llvm::Value* object = llvm::getUnderlyingObject(load->getPointerOperand());
  const llvm::Function& item = *load->getFunction();
  const auto* table = llvm::dyn_cast<llvm::Instruction>(object);
  if (table != nullptr) return load->hasMetadata(llvm::LLVMContext::MD_invariant_load) && is_launch_constant(*table);
  return object == item.getArg(kGroup) || object == item.getArg(kArguments);
}

bool is_work_group_barrier(const llvm::Instruction& instruction) { return calls(instruction, kWorkGroupBarrier); }

bool is_sub_group_barrier(const llvm::Instruction& instruction) { return calls(instruction, kSubGroupBarrier); }

bool is_barrier(const llvm::Instruction& instruction) {
  return is_work_group_barrier(instruction) || is_sub_group_barrier(instruction);
}

}  // namespace refcl::compiler
