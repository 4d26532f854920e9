// Arithmetic, bit, relational and logical instructions.
#include "compiler/spirv/builtin_calls.hpp"

namespace refcl::compiler::spirv {
namespace {

using llvm::CmpInst;
using Ir = llvm::Instruction;
using Operand = llvm::Value* (Reader::*)(unsigned);

struct Operator {
  Op op;
  Operand operand;
  unsigned code;  // LLVM's opcode or predicate
};

constexpr Operator kOperators[] = {
    {Op::OpIAdd, &Reader::integer, Ir::Add},       {Op::OpISub, &Reader::integer, Ir::Sub},
    {Op::OpIMul, &Reader::integer, Ir::Mul},       {Op::OpUDiv, &Reader::integer, Ir::UDiv},
    {Op::OpSDiv, &Reader::integer, Ir::SDiv},      {Op::OpUMod, &Reader::integer, Ir::URem},
    {Op::OpSRem, &Reader::integer, Ir::SRem},      {Op::OpFAdd, &Reader::real, Ir::FAdd},
    {Op::OpFSub, &Reader::real, Ir::FSub},         {Op::OpFMul, &Reader::real, Ir::FMul},
    {Op::OpFDiv, &Reader::real, Ir::FDiv},         {Op::OpBitwiseOr, &Reader::integer, Ir::Or},
    {Op::OpBitwiseXor, &Reader::integer, Ir::Xor}, {Op::OpBitwiseAnd, &Reader::integer, Ir::And},
    {Op::OpLogicalOr, &Reader::boolean, Ir::Or},   {Op::OpLogicalAnd, &Reader::boolean, Ir::And},
};

constexpr Operator kComparisons[] = {
    {Op::OpLogicalEqual, &Reader::boolean, CmpInst::ICMP_EQ},
    {Op::OpLogicalNotEqual, &Reader::boolean, CmpInst::ICMP_NE},
    {Op::OpPtrEqual, &Reader::pointer, CmpInst::ICMP_EQ},
    {Op::OpPtrNotEqual, &Reader::pointer, CmpInst::ICMP_NE},
    {Op::OpIEqual, &Reader::integer, CmpInst::ICMP_EQ},
    {Op::OpINotEqual, &Reader::integer, CmpInst::ICMP_NE},
    {Op::OpUGreaterThan, &Reader::integer, CmpInst::ICMP_UGT},
    {Op::OpSGreaterThan, &Reader::integer, CmpInst::ICMP_SGT},
    {Op::OpUGreaterThanEqual, &Reader::integer, CmpInst::ICMP_UGE},
    {Op::OpSGreaterThanEqual, &Reader::integer, CmpInst::ICMP_SGE},
    {Op::OpULessThan, &Reader::integer, CmpInst::ICMP_ULT},
    {Op::OpSLessThan, &Reader::integer, CmpInst::ICMP_SLT},
    {Op::OpULessThanEqual, &Reader::integer, CmpInst::ICMP_ULE},
    {Op::OpSLessThanEqual, &Reader::integer, CmpInst::ICMP_SLE},
    {Op::OpFOrdEqual, &Reader::real, CmpInst::FCMP_OEQ},
    {Op::OpFUnordEqual, &Reader::real, CmpInst::FCMP_UEQ},
    {Op::OpFOrdNotEqual, &Reader::real, CmpInst::FCMP_ONE},
    {Op::OpFUnordNotEqual, &Reader::real, CmpInst::FCMP_UNE},
    {Op::OpFOrdLessThan, &Reader::real, CmpInst::FCMP_OLT},
    {Op::OpFUnordLessThan, &Reader::real, CmpInst::FCMP_ULT},
    {Op::OpFOrdGreaterThan, &Reader::real, CmpInst::FCMP_OGT},
    {Op::OpFUnordGreaterThan, &Reader::real, CmpInst::FCMP_UGT},
    {Op::OpFOrdLessThanEqual, &Reader::real, CmpInst::FCMP_OLE},
    {Op::OpFUnordLessThanEqual, &Reader::real, CmpInst::FCMP_ULE},
    {Op::OpFOrdGreaterThanEqual, &Reader::real, CmpInst::FCMP_OGE},
    {Op::OpFUnordGreaterThanEqual, &Reader::real, CmpInst::FCMP_UGE},
    {Op::OpLessOrGreater, &Reader::real, CmpInst::FCMP_ONE},
    {Op::OpOrdered, &Reader::real, CmpInst::FCMP_ORD},
    {Op::OpUnordered, &Reader::real, CmpInst::FCMP_UNO},
};

std::pair<llvm::Value*, llvm::Value*> two_operands(Reader& reader, Operand operand) {
  llvm::Value* first = (reader.*operand)(0);
  return {first, reader.like(1, first)};
}

// NoSignedWrap is what tells the checker that an overflow is a fault. Nothing checks NoUnsignedWrap, so the optimizer
// is not told of it.
llvm::Value* operate(Reader& reader, unsigned opcode, llvm::Value* x, llvm::Value* y) {
  auto* result = llvm::BinaryOperator::Create(static_cast<Ir::BinaryOps>(opcode), x, y);
  if (llvm::isa<llvm::OverflowingBinaryOperator>(result))
    result->setHasNoSignedWrap(reader.is_decorated(spv::Decoration::NoSignedWrap));
  return reader.builder.Insert(result);
}

// SPIR-V leaves a shift by the width or more open. It gets the result that it has in OpenCL C.
llvm::Value* shift(Reader& reader, Ir::BinaryOps opcode) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* base = reader.integer(0);
  llvm::Value* distance = reader.integer(1);
  llvm::Type* type = base->getType();
  require(distance->getType()->getWithNewType(type->getScalarType()) == type, "its operands differ in size");
  const unsigned width = type->getScalarSizeInBits();
  distance = builder.CreateZExtOrTrunc(distance, type);
  distance = llvm::isPowerOf2_32(width) ? builder.CreateAnd(distance, width - 1)
                                        : builder.CreateURem(distance, llvm::ConstantInt::get(type, width));
  // This is what optimizers make of a signed product with a power of two.
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(distance);
  if (opcode == Ir::Shl && known != nullptr && known->getZExtValue() < width - 1 &&
      reader.is_decorated(spv::Decoration::NoSignedWrap)) {
    return operate(reader, Ir::Mul, base, builder.CreateShl(llvm::ConstantInt::get(type, 1), distance));
  }
  return builder.CreateBinOp(opcode, base, distance);
}

// The remainder with the sign of the divisor.
llvm::Value* integer_modulo(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  const auto [x, y] = two_operands(reader, &Reader::integer);
  llvm::Value* rest = operate(reader, Ir::SRem, x, y);
  llvm::Value* has_other_sign = builder.CreateIsNeg(builder.CreateXor(rest, y));
  llvm::Value* must_move = builder.CreateAnd(has_other_sign, builder.CreateIsNotNull(rest));
  return builder.CreateSelect(must_move, builder.CreateAdd(rest, y), rest);
}

llvm::Value* real_remainder(Reader& reader, bool has_sign_of_divisor) {
  llvm::IRBuilder<>& builder = reader.builder;
  const auto [x, y] = two_operands(reader, &Reader::real);
  llvm::Value* rest = call(reader, "fmod", {by_value(x), by_value(y)});
  if (!has_sign_of_divisor) return rest;
  llvm::Value* like_divisor = builder.CreateCopySign(rest, y);
  llvm::Value* must_move = builder.CreateFCmpONE(like_divisor, rest);
  return builder.CreateSelect(must_move, builder.CreateFAdd(rest, y), like_divisor);
}

llvm::Value* fold_components(Reader& reader, llvm::Value* vector, Ir::BinaryOps opcode) {
  require(vector->getType()->isVectorTy(), "its operand is not a vector");
  llvm::Value* result = reader.builder.CreateExtractElement(vector, std::uint64_t{0});
  for (unsigned index = 1; index < spir::component_count(*vector->getType()); ++index)
    result = reader.builder.CreateBinOp(opcode, result, reader.builder.CreateExtractElement(vector, index));
  return result;
}

llvm::Value* real_dot_product(Reader& reader) {
  const auto [x, y] = two_operands(reader, &Reader::real);
  if (spir::component_count(*x->getType()) <= 4) return call(reader, "dot", {by_value(x), by_value(y)});
  return fold_components(reader, reader.builder.CreateFMul(x, y), Ir::FAdd);
}

// SPV_KHR_integer_dot_product.
llvm::Value* integer_dot_product(Reader& reader, bool is_first_signed, bool is_second_signed, bool accumulates) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Type* type = reader.result();
  require(type->isIntegerTy() && is_integer(type), "its result type is not an integer's");
  const auto widen = [&](llvm::Value* factor, bool is_signed) {
    if (factor->getType()->isIntegerTy(32))
      factor = builder.CreateBitCast(factor, llvm::FixedVectorType::get(builder.getInt8Ty(), 4));
    return builder.CreateIntCast(factor, factor->getType()->getWithNewType(type), is_signed);
  };
  const auto [x, y] = two_operands(reader, &Reader::integer);
  llvm::Value* first = widen(x, is_first_signed);
  llvm::Value* sum = fold_components(reader, builder.CreateMul(first, widen(y, is_second_signed)), Ir::Add);
  if (!accumulates) return sum;
  const Sign sign = is_first_signed ? Sign::signed_integers : Sign::unsigned_integers;
  return call(reader, "add_sat", {by_value(sum, sign), by_value(reader.like(2, sum), sign)});
}

llvm::Value* with_carry(Reader& reader, bool subtracts) {
  llvm::IRBuilder<>& builder = reader.builder;
  const auto [x, y] = two_operands(reader, &Reader::integer);
  llvm::Value* result = subtracts ? builder.CreateSub(x, y) : builder.CreateAdd(x, y);
  llvm::Value* carry = subtracts ? builder.CreateICmpULT(x, y) : builder.CreateICmpULT(result, x);
  return make_aggregate(reader, {result, builder.CreateZExt(carry, x->getType())});
}

llvm::Value* extended_product(Reader& reader, Sign sign) {
  const auto [x, y] = two_operands(reader, &Reader::integer);
  return make_aggregate(
      reader, {reader.builder.CreateMul(x, y), call(reader, "mul_hi", {by_value(x, sign), by_value(y, sign)})});
}

llvm::Value* scale_vector(Reader& reader) {
  llvm::Value* vector = reader.real(0);
  llvm::Value* factor = reader.real(1);
  require(vector->getType()->isVectorTy() && vector->getType()->getScalarType() == factor->getType(),
          "its operands are not a vector and a scalar of its component type");
  return reader.builder.CreateFMul(vector,
                                   reader.builder.CreateVectorSplat(spir::component_count(*vector->getType()), factor));
}

llvm::Value* count_bits(Reader& reader) {
  llvm::Value* count = call(reader, "popcount", by_value(reader.integer(0)));
  require(is_integer(reader.result()), "its result type is not an integer's");
  return reader.builder.CreateZExtOrTrunc(count, count->getType()->getWithNewType(reader.result()->getScalarType()));
}

// The operands before the offset and the count are the values.
llvm::Value* bit_field(Reader& reader, const char* function, unsigned value_count) {
  llvm::SmallVector<Parameter, 4> parameters;
  for (unsigned index = 0; index < value_count + 2; ++index)
    parameters.push_back(by_value(index < value_count ? reader.integer(index) : reader.number(index, 32)));
  return call(reader, function, parameters);
}

llvm::Value* classify(Reader& reader, const char* function) {
  return reader.builder.CreateIsNotNull(call(reader, function, by_value(reader.real(0))));
}

}  // namespace

llvm::Value* read_arithmetic(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  const Op op = reader.current->op;
  if (const Operator* row = std::ranges::find(kOperators, op, &Operator::op); row != std::end(kOperators)) {
    const auto [x, y] = two_operands(reader, row->operand);
    return operate(reader, row->code, x, y);
  }
  if (const Operator* row = std::ranges::find(kComparisons, op, &Operator::op); row != std::end(kComparisons)) {
    const auto [x, y] = two_operands(reader, row->operand);
    return builder.CreateCmp(static_cast<CmpInst::Predicate>(row->code), x, y);
  }
  switch (op) {
    case Op::OpSNegate: {
      llvm::Value* x = reader.integer(0);
      return operate(reader, Ir::Sub, llvm::Constant::getNullValue(x->getType()), x);
    }
    case Op::OpFNegate: return builder.CreateFNeg(reader.real(0));
    case Op::OpSMod: return integer_modulo(reader);
    case Op::OpFRem: return real_remainder(reader, false);
    case Op::OpFMod: return real_remainder(reader, true);
    case Op::OpVectorTimesScalar: return scale_vector(reader);
    case Op::OpDot: return real_dot_product(reader);
    case Op::OpSDotKHR: return integer_dot_product(reader, true, true, false);
    case Op::OpUDotKHR: return integer_dot_product(reader, false, false, false);
    case Op::OpSUDotKHR: return integer_dot_product(reader, true, false, false);
    case Op::OpSDotAccSatKHR: return integer_dot_product(reader, true, true, true);
    case Op::OpUDotAccSatKHR: return integer_dot_product(reader, false, false, true);
    case Op::OpSUDotAccSatKHR: return integer_dot_product(reader, true, false, true);
    case Op::OpIAddCarry: return with_carry(reader, false);
    case Op::OpISubBorrow: return with_carry(reader, true);
    case Op::OpUMulExtended: return extended_product(reader, Sign::unsigned_integers);
    case Op::OpSMulExtended: return extended_product(reader, Sign::signed_integers);
    case Op::OpShiftRightLogical: return shift(reader, Ir::LShr);
    case Op::OpShiftRightArithmetic: return shift(reader, Ir::AShr);
    case Op::OpShiftLeftLogical: return shift(reader, Ir::Shl);
    case Op::OpNot: return builder.CreateNot(reader.integer(0));
    case Op::OpBitFieldInsert: return bit_field(reader, "bitfield_insert", 2);
    case Op::OpBitFieldSExtract: return bit_field(reader, "bitfield_extract_signed", 1);
    case Op::OpBitFieldUExtract: return bit_field(reader, "bitfield_extract_unsigned", 1);
    case Op::OpBitReverse: return call(reader, "bit_reverse", by_value(reader.integer(0)));
    case Op::OpBitCount: return count_bits(reader);
    case Op::OpAny: return fold_components(reader, reader.boolean(0), Ir::Or);
    case Op::OpAll: return fold_components(reader, reader.boolean(0), Ir::And);
    case Op::OpIsNan: return classify(reader, "isnan");
    case Op::OpIsInf: return classify(reader, "isinf");
    case Op::OpIsFinite: return classify(reader, "isfinite");
    case Op::OpIsNormal: return classify(reader, "isnormal");
    case Op::OpSignBitSet: return classify(reader, "signbit");
    case Op::OpLogicalNot: return builder.CreateNot(reader.boolean(0));
    // refcl assumes nothing, so that a wrong assumption changes no result.
    case Op::OpAssumeTrueKHR: return reader.boolean(0);
    case Op::OpExpectKHR: return reader.plain(0);
    default: return nullptr;
  }
}

}  // namespace refcl::compiler::spirv
