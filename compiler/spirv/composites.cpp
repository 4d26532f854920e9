// Instructions that make vectors, structures and arrays, and take them apart.
#include <llvm/IR/ConstantFold.h>

#include <numeric>

#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {
namespace {

constexpr std::uint32_t kUndefinedComponent = 0xffffffff;
constexpr std::uint64_t kMaxFoldedParts = 256;  // of a constant that an insertion makes anew
constexpr std::uint64_t kMaxRepackedParts = 1 << 16;
const Access kPacked = {.alignment = llvm::Align(1)};  // a part may be in a packed structure

llvm::Value* vector_operand(Reader& reader, unsigned index) {
  llvm::Value* vector = reader.plain(index);
  require(vector->getType()->isVectorTy(), "%{} is not a vector", reader.word(index));
  return vector;
}

llvm::Value* address_of_part(Reader& reader, const Type& aggregate, llvm::Value* address, std::uint32_t index) {
  if (aggregate.memory->isStructTy()) return reader.builder.CreateStructGEP(aggregate.memory, address, index);
  return reader.builder.CreateConstInBoundsGEP2_64(aggregate.memory, address, 0, index);
}

Value extract(Reader& reader, const Value& composite, std::uint32_t index) {
  const Type& part = part_of(reader, *composite.type, index);
  if (!composite.type->is_aggregate()) return {reader.builder.CreateExtractElement(composite.ir, index), &part};
  if (auto* known = llvm::dyn_cast<llvm::Constant>(composite.ir)) {
    if (part.value->isTargetExtTy()) return {llvm::UndefValue::get(part.value), &part};
    return {reader.from_memory(part, known->getAggregateElement(index)), &part};
  }
  llvm::Value* address = address_of_part(reader, *composite.type, composite.ir, index);
  return {part.is_aggregate() ? address : reader.load(part, address, kPacked), &part};
}

llvm::Value* insert(Reader& reader, const Value& composite, std::span<const std::uint32_t> indices,
                    const Value& object) {
  if (indices.empty()) {
    require(object.type->value == composite.type->value, "its object is not of the type of the part");
    return object.ir;
  }
  const Value old = extract(reader, composite, indices[0]);
  const Value part = {insert(reader, old, indices.subspan(1), object), old.type};
  if (!composite.type->is_aggregate()) return reader.builder.CreateInsertElement(composite.ir, part.ir, indices[0]);
  auto* known = llvm::dyn_cast<llvm::Constant>(composite.ir);
  if (known != nullptr && llvm::isa<llvm::Constant>(part.ir) && !part.type->value->isTargetExtTy() &&
      part_count(*composite.type) <= kMaxFoldedParts) {
    if (llvm::isa<llvm::UndefValue>(known)) known = llvm::Constant::getNullValue(known->getType());
    if (auto* stored = llvm::dyn_cast<llvm::Constant>(reader.to_memory(part)))
      return llvm::ConstantFoldInsertValueInstruction(known, stored, indices[0]);
  }
  llvm::Value* copy = reader.add_variable(composite.type->memory);
  reader.store(composite, copy);
  reader.store(part, address_of_part(reader, *composite.type, copy, indices[0]), kPacked);
  return copy;
}

// Its constituents may be vectors too.
llvm::Value* construct_vector(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Type* type = reader.result();
  llvm::Value* result = llvm::PoisonValue::get(type);
  unsigned count = 0;
  for (unsigned index = 0; index < reader.current->size(); ++index) {
    llvm::Value* part = reader.plain(index);
    require(part->getType()->getScalarType() == type->getScalarType(), "%{} has another component type",
            reader.word(index));
    for (unsigned lane = 0; lane < spir::component_count(*part->getType()); ++lane) {
      llvm::Value* component = part->getType()->isVectorTy() ? builder.CreateExtractElement(part, lane) : part;
      result = builder.CreateInsertElement(result, component, count++);
    }
  }
  require(count == spir::component_count(*type), "its type has {} components", spir::component_count(*type));
  return result;
}

llvm::Value* construct(Reader& reader) {
  const Type& type = reader.result_type();
  if (type.value->isVectorTy()) return construct_vector(reader);
  llvm::SmallVector<llvm::Value*> parts;
  for (unsigned index = 0; index < reader.current->size(); ++index)
    parts.push_back(reader.operand(index, part_of(reader, type, index)).ir);
  return make_aggregate(reader, parts);
}

llvm::Value* shuffle(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* first = vector_operand(reader, 0);
  llvm::Value* second = vector_operand(reader, 1);
  require(first->getType()->getScalarType() == second->getType()->getScalarType(), "its vectors differ in type");
  require(reader.result()->isVectorTy() && reader.current->size() - 2 == spir::component_count(*reader.result()),
          "its result type does not suit its components");
  const unsigned first_count = spir::component_count(*first->getType());
  const unsigned second_count = spir::component_count(*second->getType());
  const unsigned width = std::max(first_count, second_count);
  const auto widen = [&](llvm::Value* vector, unsigned count) {
    llvm::SmallVector<int> mask(width, llvm::PoisonMaskElem);
    std::iota(mask.begin(), mask.begin() + count, 0);
    return count == width ? vector : builder.CreateShuffleVector(vector, mask);
  };
  llvm::SmallVector<int> mask;
  for (const std::uint32_t component : reader.current->operands.subspan(2)) {
    require(component < first_count + second_count || component == kUndefinedComponent,
            "its vectors have no component {}", component);
    const bool is_of_second = component >= first_count && component != kUndefinedComponent;
    mask.push_back(static_cast<int>(is_of_second ? component - first_count + width : component));
  }
  first = widen(first, first_count);
  return builder.CreateShuffleVector(first, widen(second, second_count), mask);
}

llvm::Value* select(Reader& reader) {
  llvm::Value* condition = reader.boolean(0);
  const Value chosen = reader.operand(1, reader.result_type());
  const Value other = reader.operand(2, reader.result_type());
  require(!condition->getType()->isVectorTy() ||
              spir::component_count(*condition->getType()) == spir::component_count(*reader.result()),
          "its condition has another number of components");
  if (!chosen.type->is_aggregate()) return reader.builder.CreateSelect(condition, chosen.ir, other.ir);
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) return known->isOne() ? chosen.ir : other.ir;
  llvm::Value* address = reader.address_of(chosen);
  return reader.builder.CreateSelect(condition, address, reader.address_of(other));
}

// The two types have the same parts, but one may be packed where the other is not.
llvm::Value* copy_logically(Reader& reader, const Value& source, const Type& type) {
  if (source.type->value == type.value) return source.ir;
  require(type.is_aggregate() && part_count(type) == part_count(*source.type), "its types do not match logically");
  llvm::Value* copy = reader.add_variable(type.memory);
  for (unsigned index = 0; index < part_count(type); ++index) {
    require(reader.copied_parts++ < kMaxRepackedParts, "a module may repack at most {} parts", kMaxRepackedParts);
    const Type& part = part_of(reader, type, index);
    llvm::Value* value = copy_logically(reader, extract(reader, source, index), part);
    reader.store({value, &part}, address_of_part(reader, type, copy, index), kPacked);
  }
  return copy;
}

llvm::Value* of_result_type(const Reader& reader, const Value& value) {
  require(value.type->value == reader.result(), "its result type does not suit its operands");
  return value.ir;
}

}  // namespace

llvm::Value* make_aggregate(Reader& reader, llvm::ArrayRef<llvm::Value*> parts) {
  const Type& type = reader.result_type();
  require(type.is_aggregate() && part_count(type) == parts.size(), "its result type does not have {} parts",
          parts.size());
  llvm::Value* result = reader.add_variable(type.memory);
  for (unsigned index = 0; index < parts.size(); ++index) {
    const Type& part = part_of(reader, type, index);
    require(parts[index]->getType() == part.value || (part.is_aggregate() && parts[index]->getType()->isPointerTy()),
            "its result type does not suit its operands");
    reader.store({parts[index], &part}, address_of_part(reader, type, result, index), kPacked);
  }
  return result;
}

llvm::Value* read_composite(Reader& reader) {
  switch (reader.current->op) {
    case Op::OpVectorExtractDynamic: {
      llvm::Value* vector = vector_operand(reader, 0);
      return reader.builder.CreateExtractElement(vector, reader.number(1, 64));
    }
    case Op::OpVectorInsertDynamic: {
      llvm::Value* vector = vector_operand(reader, 0);
      llvm::Value* component = reader.operand(1, part_of(reader, *reader.operand(0).type, 0)).ir;
      return reader.builder.CreateInsertElement(vector, component, reader.number(2, 64));
    }
    case Op::OpVectorShuffle: return shuffle(reader);
    case Op::OpCompositeConstruct: return construct(reader);
    case Op::OpCompositeExtract: {
      Value part = reader.operand(0);
      for (const std::uint32_t index : reader.current->operands.subspan(1)) part = extract(reader, part, index);
      return of_result_type(reader, part);
    }
    case Op::OpCompositeInsert: {
      const Value composite = reader.operand(1, reader.result_type());
      return insert(reader, composite, reader.current->operands.subspan(2), reader.operand(0));
    }
    case Op::OpCopyLogical: return copy_logically(reader, reader.operand(0), reader.result_type());
    case Op::OpCopyObject: return of_result_type(reader, reader.operand(0));
    case Op::OpSelect: return select(reader);
    case Op::OpUndef: return llvm::UndefValue::get(reader.sized_type(reader.current->type).value);
    default: return nullptr;
  }
}

}  // namespace refcl::compiler::spirv
