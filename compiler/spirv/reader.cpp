#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {
namespace {

// An object of more would take the code generator too long, or the process too much memory.
constexpr std::uint64_t kMaxConstantSize = std::uint64_t{256} << 20;

// OpConstantSampler as the bits of OpenCL C's CLK_ constants.
std::uint32_t sampler_bits(const Instruction& sampler) {
  require(sampler[0] <= 4 && sampler[1] <= 1 && sampler[2] <= 1, "sampler %{} has an unknown mode", sampler.result);
  return sampler[0] << 1 | sampler[1] | 0x10 << sampler[2];
}

// C++ compilers reach every variable through a generic pointer, which would keep it from becoming a register.
llvm::Value* without_generic_cast(llvm::Value* address) {
  auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(address);
  return cast != nullptr && cast->getDestAddressSpace() == spir::kGeneric ? cast->getPointerOperand() : address;
}

}  // namespace

const Type& Reader::type(Id id) const {
  const auto found = types.find(id);
  require(found != types.end(), "%{} is not a type that has been declared", id);
  return found->second;
}

const Type& Reader::sized_type(Id id) const {
  require(type(id).memory->isSized(), "type %{} has no size", id);
  return type(id);
}

const Type& Reader::pointee(const Type& pointer) const {
  require(pointer.definition->op == Op::OpTypePointer, "%{} is not a pointer type", pointer.definition->result);
  return type((*pointer.definition)[1]);
}

Value Reader::value(Id id) {
  const auto found = values.find(id);
  require(found != values.end(), "%{} is not a value that is defined here", id);
  Value value = found->second;
  llvm::BasicBlock* here = builder.GetInsertBlock();
  if (value.block != nullptr && value.block != here) distant_uses.push_back({current, id, value.block, here});
  if (value.ir == nullptr) {
    require(here != nullptr, "sampler %{} can be used only in a function", id);
    llvm::CallInst* call =
        builder.CreateCall(sampler_initializer(module), builder.getInt32(sampler_bits(*binary.definition(id))));
    call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    value.ir = call;
  }
  return value;
}

std::uint64_t Reader::constant(Id id) const {
  const auto found = values.find(id);
  const auto* known = found != values.end() ? llvm::dyn_cast_or_null<llvm::ConstantInt>(found->second.ir) : nullptr;
  require(known != nullptr && known->getType()->isIntegerTy(), "%{} is not an integer constant", id);
  return known->getLimitedValue();
}

void Reader::define(llvm::Value* result) {
  const Type& declared = result_type();
  const bool is_address = declared.is_aggregate() && !llvm::isa<llvm::Constant>(result);
  require(result->getType() == (is_address ? builder.getPtrTy() : declared.value),
          "its result type does not suit its operands");
  if (declared.value->isVoidTy()) return;
  values[current->result] = {result, &declared, builder.GetInsertBlock()};
}

Value Reader::operand(unsigned index, const Type& expected) {
  const Value found = operand(index);
  require(found.type->value == expected.value, "%{} is not of type %{}", word(index), expected.definition->result);
  return found;
}

llvm::Value* Reader::like(unsigned index, const llvm::Value* other) {
  const Value found = operand(index);
  require(found.type->value == other->getType(), "%{} is not of the type of the other operands", word(index));
  return found.ir;
}

llvm::Value* Reader::pointer(unsigned index) {
  const Value found = operand(index);
  require(found.type->value->isPointerTy(), "%{} is not a pointer", word(index));
  return found.ir;
}

llvm::Value* Reader::integer(unsigned index) {
  llvm::Value* found = operand(index).ir;
  require(is_integer(found->getType()), "%{} is not of an integer type", word(index));
  return found;
}

llvm::Value* Reader::real(unsigned index) {
  llvm::Value* found = operand(index).ir;
  require(found->getType()->isFPOrFPVectorTy(), "%{} is not of a floating-point type", word(index));
  return found;
}

llvm::Value* Reader::boolean(unsigned index) {
  llvm::Value* found = operand(index).ir;
  require(found->getType()->isIntOrIntVectorTy(1), "%{} is not of a Boolean type", word(index));
  return found;
}

llvm::Value* Reader::plain(unsigned index) {
  llvm::Value* found = operand(index).ir;
  require(found->getType()->isIntOrIntVectorTy() || found->getType()->isFPOrFPVectorTy(),
          "%{} is not a scalar or a vector", word(index));
  return found;
}

llvm::Value* Reader::number(unsigned index, unsigned bits, bool is_signed) {
  llvm::Value* found = integer(index);
  require(found->getType()->isIntegerTy(), "%{} is not a scalar", word(index));
  return builder.CreateIntCast(found, builder.getIntNTy(bits), is_signed);
}

llvm::AllocaInst* Reader::add_variable(llvm::Type* type) {
  require(type->isSized(), "a variable needs a type with a size");
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::IRBuilder<> at_start(&entry, entry.begin());
  at_start.SetCurrentDebugLocation({});
  return at_start.CreateAlloca(type);
}

llvm::Value* Reader::from_memory(const Type& type, llvm::Value* stored) {
  return type.value->isIntOrIntVectorTy() ? builder.CreateTrunc(stored, type.value) : stored;
}

llvm::Value* Reader::to_memory(const Value& value) {
  return value.type->value->isIntOrIntVectorTy() ? builder.CreateZExt(value.ir, value.type->memory) : value.ir;
}

llvm::Value* Reader::load(const Type& type, llvm::Value* address, Access access) {
  require(type.memory->isSized(), "type %{} has no size", type.definition->result);
  address = without_generic_cast(address);
  const llvm::Align alignment = access.alignment.value_or(module.getDataLayout().getABITypeAlign(type.memory));
  if (type.is_aggregate()) {
    llvm::AllocaInst* copy = add_variable(type.memory);
    builder.CreateMemCpy(copy, copy->getAlign(), address, alignment, size_of(type), access.is_volatile);
    return copy;
  }
  llvm::Type* stored = type.value->isTargetExtTy() ? type.value : type.memory;
  return from_memory(type, builder.CreateAlignedLoad(stored, address, alignment, access.is_volatile));
}

llvm::Value* Reader::store(const Value& value, llvm::Value* address, Access access) {
  address = without_generic_cast(address);
  const llvm::Align natural = module.getDataLayout().getABITypeAlign(value.type->memory);
  const llvm::Align alignment = access.alignment.value_or(natural);
  if (!value.type->is_aggregate())
    return builder.CreateAlignedStore(to_memory(value), address, alignment, access.is_volatile);

  const std::uint64_t size = size_of(*value.type);
  llvm::Value* source = value.ir;
  if (auto* known = llvm::dyn_cast<llvm::Constant>(source)) {
    if (known->isNullValue() || llvm::isa<llvm::UndefValue>(known))
      return builder.CreateMemSet(address, builder.getInt8(0), size, alignment, access.is_volatile);
    require(size <= kMaxConstantSize, "a constant may have at most {} MiB", kMaxConstantSize >> 20);
    llvm::GlobalVariable*& copy = constant_copies[known];
    if (copy == nullptr) {
      copy = new llvm::GlobalVariable(module, known->getType(), true, llvm::GlobalValue::PrivateLinkage, known, "",
                                      nullptr, llvm::GlobalValue::NotThreadLocal, spir::kConstant);  // the module's
      copy->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
      copy->setAlignment(natural);
      internal_names.emplace_back(copy, "constant");
    }
    source = copy;
  }
  // The source may be a member of a packed structure.
  return builder.CreateMemCpy(address, alignment, source, llvm::Align(1), size, access.is_volatile);
}

llvm::Value* Reader::address_of(const Value& value) {
  if (!llvm::isa<llvm::Constant>(value.ir)) return value.ir;
  llvm::AllocaInst* copy = add_variable(value.type->memory);
  store(value, copy);
  return copy;
}

}  // namespace refcl::compiler::spirv
