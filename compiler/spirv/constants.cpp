// Constants and specialization constants.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ValueHandle.h>

#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {
namespace {

constexpr unsigned kMaxExpressionSize = 256;

// What the application has set the current constant to.
std::optional<std::uint64_t> specialization(const Reader& reader) {
  const std::optional<Instruction> id = reader.binary.decoration(reader.current->result, spv::Decoration::SpecId);
  if (!id) return std::nullopt;
  const auto& constants = reader.request.program.constants;
  const auto found = constants.find((*id)[0]);
  return found != constants.end() ? std::optional(found->second) : std::nullopt;
}

llvm::Constant* scalar(const Reader& reader, std::optional<std::uint64_t> specialized) {
  llvm::Type* type = reader.result();
  require((type->isIntegerTy() && is_integer(type)) || type->isFloatingPointTy(), "its type is not a number's");
  const unsigned width = type->getScalarSizeInBits();
  const unsigned words = llvm::divideCeil(width, 32);
  require(reader.current->size() == words, "its type needs a value of {} words", words);
  llvm::APInt bits(std::max(32 * words, 64U), specialized.value_or(0));
  for (unsigned index = 0; index < words && !specialized; ++index) bits.insertBits(reader.word(index), 32 * index, 32);
  if (type->isIntegerTy()) return llvm::ConstantInt::get(type, bits.trunc(width));
  return llvm::ConstantFP::get(type, llvm::APFloat(type->getFltSemantics(), bits.trunc(width)));
}

llvm::Constant* composite(Reader& reader) {
  const Type& type = reader.result_type();
  require(reader.current->size() == part_count(type), "its type has {} parts", part_count(type));
  llvm::SmallVector<llvm::Constant*> parts;
  for (unsigned index = 0; index < reader.current->size(); ++index) {
    const Value part = reader.operand(index, part_of(reader, type, index));
    if (part.type->value->isTargetExtTy()) {
      parts.push_back(llvm::UndefValue::get(part.type->memory));
    } else {
      parts.push_back(llvm::cast<llvm::Constant>(type.is_aggregate() ? reader.to_memory(part) : part.ir));
    }
  }
  if (llvm::all_of(parts, llvm::IsaPred<llvm::UndefValue>)) return llvm::UndefValue::get(type.value);
  // Later passes give a value that is undefined as a whole its one result, but do not look inside.
  for (llvm::Constant*& part : parts) {
    if (llvm::isa<llvm::UndefValue>(part)) part = llvm::Constant::getNullValue(part->getType());
  }
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type.value))
    return llvm::ConstantStruct::get(structure, parts);
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type.value)) return llvm::ConstantArray::get(array, parts);
  return llvm::ConstantVector::get(parts);
}

llvm::Constant* null(const Reader& reader) {
  const Type& type = reader.sized_type(reader.current->type);
  require(type.definition->op != Op::OpTypeImage, "there is no null image");
  return llvm::Constant::getNullValue(type.value);
}

// Passes walk an expression as a tree, which each instruction could double.
void spend(const llvm::Value* value, unsigned& budget) {
  if (!llvm::isa<llvm::ConstantExpr, llvm::ConstantVector>(value)) return;
  require(budget-- != 0, "a constant may take at most {} operations on addresses", kMaxExpressionSize);
  for (const llvm::Value* operand : llvm::cast<llvm::User>(value)->operand_values()) spend(operand, budget);
}

// The operation is translated as it would be in a function, and then folded.
llvm::Constant* operation(Reader& reader) {
  const Instruction* outer = reader.current;
  Instruction inner = *outer;
  inner.op = static_cast<Op>(reader.word(0) & spv::OpCodeMask);
  inner.operands = inner.operands.subspan(1);
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(inner.op, &has_result, &has_type);
  require(has_type && inner.op != Op::OpVariable && inner.op != Op::OpLoad, "its operation cannot make a constant");

  auto* scratch = llvm::Function::Create(llvm::FunctionType::get(reader.builder.getVoidTy(), false),
                                         llvm::GlobalValue::InternalLinkage, "", reader.module);
  llvm::BasicBlock* block = llvm::BasicBlock::Create(reader.module.getContext(), "", scratch);
  reader.builder.SetInsertPoint(block);
  llvm::WeakTrackingVH result;
  reader.current = &inner;
  try {
    for (const auto read : {read_arithmetic, read_conversion, read_composite, read_memory}) {
      if (result == nullptr) result = read(reader);
    }
  } catch (const Fault&) {
    reader.current = outer;
    throw;
  }
  reader.current = outer;

  for (llvm::Instruction& instruction : *block) {
    if (llvm::Constant* folded = llvm::ConstantFoldInstruction(&instruction, reader.module.getDataLayout()))
      instruction.replaceAllUsesWith(folded);
  }
  auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(result);
  require(constant != nullptr, "refcl cannot make a constant with opcode {} and these operands", reader.word(0));
  reader.builder.ClearInsertionPoint();
  scratch->eraseFromParent();
  unsigned budget = kMaxExpressionSize;
  spend(constant, budget);
  return constant;
}

llvm::Constant* translate(Reader& reader) {
  switch (reader.current->op) {
    case Op::OpConstantTrue: return reader.builder.getTrue();
    case Op::OpConstantFalse: return reader.builder.getFalse();
    case Op::OpSpecConstantTrue: return reader.builder.getInt1(specialization(reader).value_or(1) != 0);
    case Op::OpSpecConstantFalse: return reader.builder.getInt1(specialization(reader).value_or(0) != 0);
    case Op::OpConstant: return scalar(reader, std::nullopt);
    case Op::OpSpecConstant: return scalar(reader, specialization(reader));
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite: return composite(reader);
    case Op::OpConstantNull: return null(reader);
    case Op::OpUndef: return llvm::UndefValue::get(reader.sized_type(reader.current->type).value);
    case Op::OpSpecConstantOp: return operation(reader);
    default: return nullptr;
  }
}

}  // namespace

bool read_constant(Reader& reader) {
  if (reader.current->op == Op::OpConstantSampler) {
    require(reader.result_type().definition->op == Op::OpTypeSampler, "its type is not a sampler's");
    reader.values[reader.current->result] = {.type = &reader.result_type()};  // each use makes it anew
    return true;
  }
  llvm::Constant* constant = translate(reader);
  if (constant != nullptr) reader.define(constant);
  return constant != nullptr;
}

}  // namespace refcl::compiler::spirv
