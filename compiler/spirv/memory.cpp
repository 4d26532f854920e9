// Private variables, loads, stores, copies and the arithmetic of addresses.
#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {
namespace {

using Mask = spv::MemoryAccessMask;

constexpr std::uint32_t kMaxAlignment = 1 << 20;

bool has(std::uint32_t mask, Mask bit) { return (mask & static_cast<std::uint32_t>(bit)) != 0; }

// Only the lowest bit counts, because Clang writes 128 as -128.
llvm::MaybeAlign checked_alignment(std::uint32_t bytes) {
  const std::uint32_t lowest = bytes & -bytes;
  require(lowest <= kMaxAlignment, "an alignment may be at most {}", kMaxAlignment);
  return llvm::MaybeAlign(lowest);
}

// Reads the memory operands at `index`, if there are any, and moves past them.
Access read_access(const Reader& reader, unsigned& index) {
  if (index >= reader.current->size()) return {};
  const std::uint32_t mask = reader.word(index++);
  Access access{.is_volatile = has(mask, Mask::Volatile)};
  if (has(mask, Mask::Aligned)) access.alignment = checked_alignment(reader.word(index++));
  for (const Mask list : {Mask::AliasScopeINTELMask, Mask::NoAliasINTELMask}) index += has(mask, list) ? 1 : 0;
  return access;
}

bool is_in_packed_structure(const llvm::Value* address) {
  for (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(address); step != nullptr;
       step = llvm::dyn_cast<llvm::GEPOperator>(step->getPointerOperand())) {
    const auto* structure = llvm::dyn_cast<llvm::StructType>(step->getSourceElementType());
    if (structure != nullptr && structure->isPacked()) return true;
    if (step->getNumIndices() == 1) break;
  }
  return false;
}

// For a load or a store, whose pointer is its first operand.
Access access_at(Reader& reader, unsigned index) {
  Access access = read_access(reader, index);
  access.is_volatile |= reader.binary.decoration(reader.word(0), spv::Decoration::Volatile).has_value();
  if (!access.alignment && is_in_packed_structure(reader.pointer(0))) access.alignment = llvm::Align(1);
  return access;
}

llvm::Value* variable(Reader& reader) {
  const Type& type = reader.pointee(reader.result_type());
  require(static_cast<spv::StorageClass>(reader.word(0)) == spv::StorageClass::Function,
          "a variable in a function must be in Function storage");
  llvm::AllocaInst* address = reader.add_variable(type.value->isTargetExtTy() ? type.value : type.memory);
  address->setAlignment(declared_alignment(reader, reader.current->result, type));
  if (reader.current->size() > 1) reader.store(reader.operand(1, type), address);
  return address;
}

llvm::Value* load(Reader& reader) {
  llvm::Value* address = reader.pointer(0);
  if (llvm::Value* builtin = load_builtin_variable(reader, address, reader.result())) return builtin;
  return reader.load(reader.result_type(), address, access_at(reader, 1));
}

// SPIR-V has no instruction that fills memory, so compilers copy from a constant.
bool is_zeros(const llvm::Value* source, const llvm::Value* size) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(source->stripPointerCasts());
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(size);
  return variable != nullptr && bytes != nullptr && variable->isConstant() && variable->hasInitializer() &&
         variable->getInitializer()->isNullValue() &&
         bytes->getZExtValue() <= variable->getDataLayout().getTypeAllocSize(variable->getValueType());
}

llvm::Value* copy(Reader& reader, bool is_sized) {
  llvm::Value* target = reader.pointer(0);
  llvm::Value* source = reader.pointer(1);
  llvm::Value* size = nullptr;
  llvm::Align natural;
  if (is_sized) {
    size = reader.number(2, 64);
  } else {
    const Type& type = reader.sized_type(reader.pointee(*reader.operand(0).type).definition->result);
    size = reader.builder.getInt64(reader.size_of(type));
    if (!is_in_packed_structure(target) && !is_in_packed_structure(source))
      natural = reader.module.getDataLayout().getABITypeAlign(type.memory);
  }
  unsigned index = is_sized ? 3 : 2;
  const Access to = read_access(reader, index);
  const Access from = index < reader.current->size() ? read_access(reader, index) : to;
  if (is_zeros(source, size)) {
    return reader.builder.CreateMemSet(target, reader.builder.getInt8(0), size, to.alignment.value_or(natural),
                                       to.is_volatile);
  }
  // Clang gives a memmove this instruction too.
  return reader.builder.CreateMemMove(target, to.alignment.value_or(natural), source, from.alignment.value_or(natural),
                                      size, to.is_volatile || from.is_volatile);
}

// Each index is a step of its own, as in Clang's code, where the checker finds the subscripts of arrays.
llvm::Value* access_chain(Reader& reader, bool has_element, bool is_in_bounds) {
  llvm::IRBuilder<>& builder = reader.builder;
  const auto flags = is_in_bounds ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none();
  llvm::Value* address = reader.pointer(0);
  const Type* type = &reader.pointee(*reader.operand(0).type);
  const auto step_over = [&](const Type& element, llvm::Value* count) {
    if (count == builder.getInt64(0)) return;
    address = builder.CreateGEP(reader.sized_type(element.definition->result).memory, address, count, "", flags);
  };
  if (has_element) step_over(*type, reader.number(1, 64, true));
  for (unsigned index = has_element ? 2 : 1; index < reader.current->size(); ++index) {
    const Type& whole = *type;
    if (whole.definition->op == Op::OpTypeStruct) {
      const std::uint64_t member = reader.constant(reader.word(index));
      type = &part_of(reader, whole, member);
      address = builder.CreateGEP(whole.memory, address, {builder.getInt32(0), builder.getInt32(member)}, "", flags);
    } else if (whole.definition->op == Op::OpTypeArray) {
      type = &reader.type((*whole.definition)[0]);
      address =
          builder.CreateGEP(whole.memory, address, {builder.getInt64(0), reader.number(index, 64, true)}, "", flags);
    } else {
      type = &part_of(reader, whole, 0);
      step_over(*type, reader.number(index, 64, true));
    }
  }
  return address;
}

llvm::Value* difference(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* first = reader.pointer(0);
  const Type& element = reader.sized_type(reader.pointee(*reader.operand(0).type).definition->result);
  require(reader.result()->isIntegerTy() && reader.size_of(element) != 0, "its types allow no difference");
  llvm::Value* start = builder.CreatePtrToInt(reader.like(1, first), builder.getInt64Ty());
  llvm::Value* bytes = builder.CreateSub(builder.CreatePtrToInt(first, builder.getInt64Ty()), start);
  return builder.CreateSExtOrTrunc(builder.CreateSDiv(bytes, builder.getInt64(reader.size_of(element))),
                                   reader.result());
}

// LLVM marks only the lifetime of a whole variable.
llvm::Value* mark_lifetime(Reader& reader, bool starts) {
  llvm::Value* address = reader.pointer(0);
  auto* whole = llvm::dyn_cast<llvm::AllocaInst>(address->stripPointerCasts());
  if (whole == nullptr) return address;
  const std::uint32_t size = reader.word(1);
  if (size != 0 && size < whole->getAllocationSize(reader.module.getDataLayout())->getFixedValue()) return address;
  return starts ? reader.builder.CreateLifetimeStart(whole) : reader.builder.CreateLifetimeEnd(whole);
}

}  // namespace

llvm::Align declared_alignment(const Reader& reader, Id id, const Type& type) {
  const llvm::Align natural = reader.module.getDataLayout().getABITypeAlign(type.memory);
  const std::optional<Instruction> given = reader.binary.decoration(id, spv::Decoration::Alignment);
  return given ? std::max(natural, checked_alignment((*given)[0]).valueOrOne()) : natural;
}

llvm::Value* read_memory(Reader& reader) {
  switch (reader.current->op) {
    case Op::OpVariable: return variable(reader);
    case Op::OpLoad: return load(reader);
    case Op::OpStore: {
      llvm::Value* address = reader.pointer(0);
      const Value object = reader.operand(1);
      return reader.store(object, address, access_at(reader, 2));
    }
    case Op::OpCopyMemory: return copy(reader, false);
    case Op::OpCopyMemorySized: return copy(reader, true);
    case Op::OpAccessChain: return access_chain(reader, false, false);
    case Op::OpInBoundsAccessChain: return access_chain(reader, false, true);
    case Op::OpPtrAccessChain: return access_chain(reader, true, false);
    case Op::OpInBoundsPtrAccessChain: return access_chain(reader, true, true);
    case Op::OpPtrDiff: return difference(reader);
    case Op::OpSizeOf: {
      const Type& type = reader.sized_type(reader.pointee(*reader.operand(0).type).definition->result);
      return reader.builder.getInt32(static_cast<std::uint32_t>(reader.size_of(type)));
    }
    case Op::OpLifetimeStart: return mark_lifetime(reader, true);
    case Op::OpLifetimeStop: return mark_lifetime(reader, false);
    default: return nullptr;
  }
}

}  // namespace refcl::compiler::spirv
