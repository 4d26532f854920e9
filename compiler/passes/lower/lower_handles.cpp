// Replaces Clang's opaque `target("spirv.*")` types, which no CPU's code generator knows, with global pointers.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/ir/mangling.hpp"
#include "compiler/ir/spir.hpp"
#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

class HandlesAsPointers final : public llvm::ValueMapTypeRemapper {
 public:
  llvm::Type* remapType(llvm::Type* type) override {
    if (llvm::isa<llvm::TargetExtType>(type)) return llvm::PointerType::get(type->getContext(), spir::kGlobal);
    if (!type->isAggregateType() && !type->isFunctionTy()) return type;
    if (llvm::Type* known = remapped_.lookup(type)) return known;
    llvm::Type* result = remap_parts(type);
    remapped_[type] = result;
    return result;
  }

 private:
  llvm::Type* remap_parts(llvm::Type* type) {
    llvm::SmallVector<llvm::Type*> parts;
    for (llvm::Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (llvm::equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return llvm::ArrayType::get(parts.front(), type->getArrayNumElements());
    if (const auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
      return llvm::StructType::get(type->getContext(), parts, structure->isPacked());
    }
    return llvm::FunctionType::get(parts.front(), llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
  }

  llvm::DenseMap<llvm::Type*, llvm::Type*> remapped_;
};

// A function's type cannot change, so its body moves to a new one.
void change_signature(llvm::Function& old, llvm::FunctionType* type) {
  auto* function = llvm::Function::Create(type, old.getLinkage());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->copyAttributesFrom(&old);
  function->takeName(&old);
  function->splice(function->end(), &old);
  for (auto [from, to] : llvm::zip(old.args(), function->args())) {
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
    to.takeName(&from);
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
}

// An image points to its refcl_image, and a sampler has its bits for an address: each intrinsic is a conversion.
bool converts_handle(const llvm::Function& function) {
  const llvm::StringRef name = unmangled_name(function.getName());
  return name == "__refcl_image" || name == "__refcl_sampler_bits" || name == "__translate_sampler_initializer";
}

void replace_with_conversions(llvm::Function& intrinsic) {
  for (llvm::User* user : llvm::make_early_inc_range(intrinsic.users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    call->replaceAllUsesWith(llvm::IRBuilder<>(call).CreateBitOrPointerCast(call->getArgOperand(0), call->getType()));
    call->eraseFromParent();
  }
  intrinsic.eraseFromParent();
}

}  // namespace

void lower_handles(llvm::Module& module) {
  HandlesAsPointers types;
  llvm::ValueToValueMapTy values;
  llvm::ValueMapper mapper(values, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges, &types);
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    auto* type = llvm::cast<llvm::FunctionType>(types.remapType(function.getFunctionType()));
    if (type != function.getFunctionType()) change_signature(function, type);
  }
  for (llvm::Function& function : module) mapper.remapFunction(function);
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (converts_handle(function)) replace_with_conversions(function);
  }
}

}  // namespace refcl::compiler::passes
