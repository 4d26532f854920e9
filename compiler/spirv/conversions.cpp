// Conversion instructions, with their decorations for rounding and saturation.
#include "compiler/spirv/builtin_calls.hpp"

namespace refcl::compiler::spirv {
namespace {

constexpr Sign kSigned = Sign::signed_integers;
constexpr Sign kUnsigned = Sign::unsigned_integers;
constexpr unsigned kMemorySemanticsShift = 8;  // from CLK_LOCAL_MEM_FENCE to WorkgroupMemory, and so on

llvm::Value* convert(Reader& reader, llvm::Value* source, Sign from, Sign to, bool to_real, bool saturates = false) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Type* type = reader.result();
  require((to_real ? type->isFPOrFPVectorTy() : is_integer(type)) &&
              source->getType()->getWithNewType(type->getScalarType()) == type,
          "its result type does not suit its operand");
  const bool from_real = source->getType()->isFPOrFPVectorTy();
  const auto rounding = reader.binary.decoration(reader.current->result, spv::Decoration::FPRoundingMode);
  saturates = !to_real && (saturates || reader.is_decorated(spv::Decoration::SaturatedConversion));
  if (saturates || (rounding && (from_real || to_real))) {
    return call(reader,
                fmt::format("convert_{}{}{}", type_name(*type, to), saturates ? "_sat" : "",
                            rounding ? rounding_suffix((*rounding)[0]) : ""),
                by_value(source, from));
  }
  if (from_real && to_real) return builder.CreateFPCast(source, type);
  if (to_real) return from == kSigned ? builder.CreateSIToFP(source, type) : builder.CreateUIToFP(source, type);
  if (!from_real) return builder.CreateIntCast(source, type, from == kSigned);
  // As the front end has it: out of range, the result must not be poison.
  return builder.CreateIntrinsic(to == kSigned ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
                                 {type, source->getType()}, {source});
}

// A result too small for a normal half becomes zero.
llvm::Value* quantize(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Value* source = reader.real(0);
  llvm::Type* type = source->getType();
  llvm::Value* rounded =
      builder.CreateFPCast(builder.CreateFPCast(source, type->getWithNewType(builder.getHalfTy())), type);
  llvm::Value* is_tiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, rounded),
                                               llvm::ConstantFP::get(type, 0x1p-14));
  return builder.CreateSelect(is_tiny, builder.CreateCopySign(llvm::ConstantFP::getZero(type), source), rounded);
}

llvm::Value* cast_pointer(Reader& reader) {
  llvm::Value* pointer = reader.pointer(0);
  require(reader.result()->isPointerTy(), "its result type is not a pointer's");
  auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer);
  if (cast != nullptr && cast->getPointerOperand()->getType() == reader.result()) return cast->getPointerOperand();
  return reader.builder.CreateAddrSpaceCast(pointer, reader.result());
}

llvm::Value* generic_pointer(Reader& reader) {
  return reader.builder.CreateAddrSpaceCast(reader.pointer(0), reader.builder.getPtrTy(spir::kGeneric));
}

llvm::Value* cast_if_in_storage(Reader& reader) {
  switch (static_cast<spv::StorageClass>(reader.word(1))) {
    case spv::StorageClass::CrossWorkgroup: return call_symbol(reader, "__to_global", generic_pointer(reader));
    case spv::StorageClass::Workgroup: return call_symbol(reader, "__to_local", generic_pointer(reader));
    case spv::StorageClass::Function: return call_symbol(reader, "__to_private", generic_pointer(reader));
    default: refuse("a generic pointer cannot be to storage class {}", reader.word(1));
  }
}

llvm::Value* reinterpret(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  const Value operand = reader.operand(0);
  llvm::Type* type = reader.result();
  if (operand.type->value == type) return operand.ir;
  const bool from_pointer = operand.type->value->isPointerTy();
  if (from_pointer && type->isPointerTy()) return cast_pointer(reader);
  llvm::Value* bits = from_pointer ? builder.CreatePtrToInt(operand.ir, builder.getInt64Ty()) : reader.plain(0);
  llvm::Type* target = type->isPointerTy() ? builder.getInt64Ty() : type;
  require((target->isIntOrIntVectorTy() || target->isFPOrFPVectorTy()) &&
              target->getPrimitiveSizeInBits() == bits->getType()->getPrimitiveSizeInBits(),
          "its result type has another size than its operand");
  bits = builder.CreateBitCast(bits, target);
  return type->isPointerTy() ? builder.CreateIntToPtr(bits, type) : bits;
}

}  // namespace

llvm::Value* read_conversion(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  switch (reader.current->op) {
    case Op::OpConvertFToU: return convert(reader, reader.real(0), kSigned, kUnsigned, false);
    case Op::OpConvertFToS: return convert(reader, reader.real(0), kSigned, kSigned, false);
    case Op::OpConvertSToF: return convert(reader, reader.integer(0), kSigned, kSigned, true);
    case Op::OpConvertUToF: return convert(reader, reader.integer(0), kUnsigned, kSigned, true);
    case Op::OpUConvert: return convert(reader, reader.integer(0), kUnsigned, kUnsigned, false);
    case Op::OpSConvert: return convert(reader, reader.integer(0), kSigned, kSigned, false);
    case Op::OpFConvert: return convert(reader, reader.real(0), kSigned, kSigned, true);
    case Op::OpSatConvertSToU: return convert(reader, reader.integer(0), kSigned, kUnsigned, false, true);
    case Op::OpSatConvertUToS: return convert(reader, reader.integer(0), kUnsigned, kSigned, false, true);
    case Op::OpQuantizeToF16: return quantize(reader);
    case Op::OpConvertPtrToU:
      require(reader.result()->isIntegerTy(), "its result type is not an integer's");
      return builder.CreateZExtOrTrunc(builder.CreatePtrToInt(reader.pointer(0), builder.getInt64Ty()),
                                       reader.result());
    case Op::OpConvertUToPtr:
      require(reader.result()->isPointerTy(), "its result type is not a pointer's");
      return builder.CreateIntToPtr(reader.number(0, 64), reader.result());
    case Op::OpPtrCastToGeneric:
    case Op::OpGenericCastToPtr: return cast_pointer(reader);
    case Op::OpGenericCastToPtrExplicit: return cast_if_in_storage(reader);
    case Op::OpGenericPtrMemSemantics:
      return builder.CreateShl(call(reader, "get_fence", pointer_to(generic_pointer(reader), "", {nullptr, {}, "v"})),
                               kMemorySemanticsShift);
    case Op::OpBitcast: return reinterpret(reader);
    default: return nullptr;
  }
}

}  // namespace refcl::compiler::spirv
