// The extended instruction set OpenCL.std. Most of its instructions are OpenCL C's functions, under the same names.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "compiler/spirv/builtin_calls.hpp"

namespace refcl::compiler::spirv {
namespace {

constexpr unsigned kFirst = 2;  // of the operands, after the set and the instruction

llvm::Value* print(Reader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  llvm::Type* format = builder.getPtrTy(spir::kConstant);
  llvm::SmallVector<llvm::Value*> arguments = {builder.CreateAddrSpaceCast(reader.pointer(kFirst), format)};
  for (unsigned index = kFirst + 1; index < reader.current->size(); ++index) {
    llvm::Value* argument =
        reader.operand(index).type->value->isPointerTy() ? reader.pointer(index) : reader.plain(index);
    // C's promotions, which a module need not have made.
    llvm::Type* type = argument->getType();
    if (type->isFloatingPointTy()) argument = builder.CreateFPCast(argument, builder.getDoubleTy());
    if (type->isIntegerTy() && type->getIntegerBitWidth() < 32)
      argument = builder.CreateZExt(argument, builder.getInt32Ty());
    arguments.push_back(argument);
  }
  llvm::FunctionCallee printf =
      reader.module.getOrInsertFunction("printf", llvm::FunctionType::get(builder.getInt32Ty(), format, true));
  llvm::cast<llvm::Function>(printf.getCallee())->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  llvm::CallInst* result = builder.CreateCall(printf, arguments);
  result->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return result;
}

// `name` is the function's without its size, such as "vloada_half".
llvm::Value* load_vector(Reader& reader, llvm::StringRef name) {
  llvm::Type* element = name.ends_with("half") ? reader.builder.getHalfTy() : reader.result()->getScalarType();
  if (!reader.result()->isVectorTy() && name == "vloada_half") name = "vload_half";
  return call(reader, name + size_suffix(*reader.result()),
              {by_value(reader.number(kFirst, 64)), pointer_to(reader.pointer(kFirst + 1), "K", of_type(element))});
}

llvm::Value* store_vector(Reader& reader, llvm::StringRef name, bool has_rounding) {
  llvm::Value* data = reader.plain(kFirst);
  llvm::Type* element = name.ends_with("half") ? reader.builder.getHalfTy() : data->getType()->getScalarType();
  if (!data->getType()->isVectorTy() && name == "vstorea_half") name = "vstore_half";
  return call(reader,
              name + size_suffix(*data->getType()) + (has_rounding ? rounding_suffix(reader.word(kFirst + 3)) : ""),
              {by_value(data), by_value(reader.number(kFirst + 1, 64)),
               pointer_to(reader.pointer(kFirst + 2), "", of_type(element))});
}

// Compilers use the fast forms for all types, where OpenCL C has them only for float.
llvm::Value* call_or_full_form(Reader& reader, llvm::StringRef name, llvm::ArrayRef<Parameter> parameters) {
  if (has_overload(name, parameters) || (!name.consume_front("native_") && !name.consume_front("half_")))
    return call(reader, name, parameters);
  if (name != "divide" && name != "recip") return call(reader, name, parameters);
  llvm::Value* first = reader.real(kFirst);
  if (name == "divide") return reader.builder.CreateFDiv(first, reader.like(kFirst + 1, first));
  return reader.builder.CreateFDiv(llvm::ConstantFP::get(first->getType(), 1), first);
}

llvm::Value* compute(Reader& reader, llvm::StringRef name) {
  const bool is_unsigned = name.consume_front("u_") || name == "nan" || name.starts_with("shuffle");
  name.consume_front("s_");
  name = llvm::StringSwitch<llvm::StringRef>(name)
             .Case("fclamp", "clamp")
             .Case("fmax_common", "max")
             .Case("fmin_common", "min")
             .Default(name);
  llvm::SmallVector<Parameter, 3> parameters;
  for (unsigned index = kFirst; index < reader.current->size(); ++index) {
    if (!reader.operand(index).type->value->isPointerTy()) {
      const bool is_low_half = name == "upsample" && index != kFirst;
      parameters.push_back(
          by_value(reader.plain(index), is_unsigned || is_low_half ? Sign::unsigned_integers : Sign::signed_integers));
      continue;
    }
    llvm::Type* second_result = reader.real(kFirst)->getType();
    if (name == "frexp" || name == "lgamma_r" || name == "remquo")
      second_result = second_result->getWithNewType(reader.builder.getInt32Ty());
    parameters.push_back(pointer_to(reader.pointer(index), "", of_type(second_result, Sign::signed_integers)));
  }
  return call_or_full_form(reader, name, parameters);
}

}  // namespace

llvm::Value* read_opencl_std(Reader& reader) {
  const std::string instruction = opencl_instruction_name(reader.word(1));
  llvm::StringRef name = instruction;
  require(!llvm::isDigit(name.front()), "OpenCL.std has no instruction {}", instruction);
  if (name == "printf") return print(reader);
  if (name == "prefetch") return reader.pointer(kFirst);  // a hint, which the library ignores too
  if (!name.starts_with("vload") && !name.starts_with("vstore")) return compute(reader, name);
  const bool has_rounding = name.consume_back("_r");
  name.consume_back("n");
  return name.starts_with("vload") ? load_vector(reader, name) : store_vector(reader, name, has_rounding);
}

}  // namespace refcl::compiler::spirv
