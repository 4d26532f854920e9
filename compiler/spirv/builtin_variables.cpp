// The built-in variables, which become calls of OpenCL C's work-item functions.
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/spirv/builtin_calls.hpp"

namespace refcl::compiler::spirv {
namespace {

using spv::BuiltIn;

struct Row {
  BuiltIn builtin;
  const char* function;
  unsigned components = 1;  // a function for three takes the dimension
};

constexpr unsigned kDimensions = 3;

constexpr Row kRows[] = {
    {BuiltIn::WorkDim, "get_work_dim"},
    {BuiltIn::GlobalSize, "get_global_size", kDimensions},
    {BuiltIn::GlobalInvocationId, "get_global_id", kDimensions},
    {BuiltIn::WorkgroupSize, "get_local_size", kDimensions},
    {BuiltIn::EnqueuedWorkgroupSize, "get_enqueued_local_size", kDimensions},
    {BuiltIn::LocalInvocationId, "get_local_id", kDimensions},
    {BuiltIn::NumWorkgroups, "get_num_groups", kDimensions},
    {BuiltIn::WorkgroupId, "get_group_id", kDimensions},
    {BuiltIn::GlobalOffset, "get_global_offset", kDimensions},
    {BuiltIn::GlobalLinearId, "get_global_linear_id"},
    {BuiltIn::LocalInvocationIndex, "get_local_linear_id"},
    {BuiltIn::SubgroupSize, "get_sub_group_size"},
    {BuiltIn::SubgroupMaxSize, "get_max_sub_group_size"},
    {BuiltIn::NumSubgroups, "get_num_sub_groups"},
    {BuiltIn::NumEnqueuedSubgroups, "get_enqueued_num_sub_groups"},
    {BuiltIn::SubgroupId, "get_sub_group_id"},
    {BuiltIn::SubgroupLocalInvocationId, "get_sub_group_local_id"},
    {BuiltIn::SubgroupEqMask, "get_sub_group_eq_mask", 4},
    {BuiltIn::SubgroupGeMask, "get_sub_group_ge_mask", 4},
    {BuiltIn::SubgroupGtMask, "get_sub_group_gt_mask", 4},
    {BuiltIn::SubgroupLeMask, "get_sub_group_le_mask", 4},
    {BuiltIn::SubgroupLtMask, "get_sub_group_lt_mask", 4},
};

const Row& row_of(BuiltIn builtin) {
  const Row* row = std::ranges::find(kRows, builtin, &Row::builtin);
  require(row != std::end(kRows), "OpenCL has no built-in variable {}", static_cast<unsigned>(builtin));
  return *row;
}

llvm::Value* component(Reader& reader, const Row& row, unsigned index) {
  if (row.components == kDimensions) return call(reader, row.function, by_value(reader.builder.getInt32(index)));
  llvm::Value* value = call(reader, row.function);
  return row.components == 1 ? value : reader.builder.CreateExtractElement(value, index);
}

llvm::Value* whole(Reader& reader, const Row& row, llvm::Type* type) {
  unsigned index = 0;
  return map_components(reader, llvm::PoisonValue::get(type), [&](llvm::Value* place) {
    return reader.builder.CreateZExtOrTrunc(component(reader, row, index++), place->getType());
  });
}

}  // namespace

void add_builtin_variable(Reader& reader, llvm::GlobalVariable& variable, std::uint32_t builtin) {
  const Row& row = row_of(static_cast<BuiltIn>(builtin));
  const llvm::Type* type = variable.getValueType();
  require(
      (type->isIntOrIntVectorTy(32) || type->isIntOrIntVectorTy(64)) && spir::component_count(*type) == row.components,
      "its type does not suit the built-in for {}", row.function);
  reader.builtin_variables.emplace_back(&variable, row.builtin);
}

llvm::Value* load_builtin_variable(Reader& reader, llvm::Value* address, llvm::Type* type) {
  if (!llvm::isa<llvm::Constant>(address)) return nullptr;
  llvm::APInt offset(64, 0);
  const llvm::Value* base = address->stripAndAccumulateConstantOffsets(reader.module.getDataLayout(), offset, true);
  for (const auto& [variable, builtin] : reader.builtin_variables) {
    if (variable != base) continue;
    const Row& row = row_of(builtin);
    if (offset.isZero() && type == variable->getValueType()) return whole(reader, row, type);
    const unsigned bits = variable->getValueType()->getScalarSizeInBits();
    const bool is_component = offset.ult(row.components * bits / 8) && offset.urem(bits / 8) == 0;
    if (!is_component || !type->isIntegerTy() || type->getIntegerBitWidth() > bits) return nullptr;
    return reader.builder.CreateZExtOrTrunc(component(reader, row, offset.getZExtValue() / (bits / 8)), type);
  }
  return nullptr;
}

// A function that does more with the address than load from a fixed place gets a copy of the variable.
void remove_builtin_variables(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  for (const auto& [variable, builtin] : reader.builtin_variables) {
    llvm::convertUsersOfConstantsToInstructions({variable});
    variable->removeDeadConstantUsers();
    llvm::DenseMap<llvm::Function*, llvm::Value*> copies;
    for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      require(user != nullptr, "the address of a built-in variable initializes a constant");
      llvm::Value*& copy = copies[user->getFunction()];
      if (copy == nullptr) {
        builder.SetInsertPointPastAllocas(user->getFunction());
        builder.SetCurrentDebugLocation({});
        copy = reader.add_variable(variable->getValueType());
        builder.CreateStore(whole(reader, row_of(builtin), variable->getValueType()), copy);
        copy = builder.CreateAddrSpaceCast(copy, variable->getType());
      }
      use = copy;
    }
    variable->eraseFromParent();
  }
}

}  // namespace refcl::compiler::spirv
