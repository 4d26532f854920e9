// Calls a kernel with the arguments that abi::Launch holds.
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/ir/item_function.hpp"
#include "compiler/module.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

llvm::Value* unpack(llvm::IRBuilder<>& builder, const llvm::Argument& parameter, const Argument& argument) {
  llvm::Function& item = *builder.GetInsertBlock()->getParent();
  llvm::Value* block = item.getArg(kArguments);
  if (llvm::Type* structure = parameter.getParamByValType()) {
    // The work-item's own copy, which the optimizer removes unless it is written or its address matters.
    llvm::AllocaInst* copy = llvm::IRBuilder<>(&item.front(), item.front().begin()).CreateAlloca(structure);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    builder.CreateMemCpy(copy, copy->getAlign(), builder.CreateInBoundsPtrAdd(block, builder.getInt64(argument.offset)),
                         llvm::Align(1), argument.size);
    return copy;
  }
  if (argument.kind == Argument::Kind::local_pointer) {
    llvm::Value* base =
        load_field(builder, parameter.getType(), item.getArg(kGroup), offsetof(refcl_group, local_arguments));
    return builder.CreateInBoundsPtrAdd(base, load_field(builder, builder.getInt64Ty(), block, argument.offset));
  }
  return load_field(builder, parameter.getType(), block, argument.offset);
}

}  // namespace

llvm::Function& wrap_kernel(llvm::Function& kernel, const Kernel& description) {
  if (kernel.arg_size() != description.arguments.size()) throw std::runtime_error("its arguments are not as described");
  llvm::Function& item = create_item_function(*kernel.getParent());
  item.addDereferenceableParamAttr(kArguments, description.arguments_size);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(item.getContext(), "entry", &item));
  llvm::SmallVector<llvm::Value*> values;
  for (auto [parameter, argument] : llvm::zip(kernel.args(), description.arguments)) {
    values.push_back(unpack(builder, parameter, argument));
    values.back()->setName(argument.name);
  }
  builder.CreateCall(&kernel, values)->setAttributes(kernel.getAttributes().removeFnAttributes(item.getContext()));
  builder.CreateRet(builder.getInt32(abi::kReturned));
  return item;
}

}  // namespace refcl::compiler::passes
