// Symbols are mangled as the Itanium C++ ABI says. The library tells whether each exists, and with what type.
#include "compiler/spirv/builtin_calls.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include "compiler/ir/mangling.hpp"
#include "compiler/library/library.hpp"

namespace refcl::compiler::spirv {
namespace {

std::string scalar_code(const llvm::Type& type, Sign sign) {
  if (type.isFloatingPointTy()) return type.isHalfTy() ? "Dh" : type.isFloatTy() ? "f" : "d";
  const unsigned bits = type.isIntegerTy() ? type.getIntegerBitWidth() : 0;
  require(llvm::is_contained({8U, 16U, 32U, 64U}, bits), "OpenCL does not have it for operands of these types");
  return {(sign == Sign::signed_integers ? "csil" : "htjm")[llvm::Log2_32(bits / 8)]};
}

class Mangler {
 public:
  // A type that has come before is named by its place among those that have.
  std::string mangle(llvm::ArrayRef<std::string> layers, const std::string& scalar) {
    if (layers.empty()) return scalar;
    const std::string whole = llvm::join(layers, " ") + scalar;
    const std::size_t place = llvm::find(seen_, whole) - seen_.begin();
    if (place != seen_.size()) return place == 0 ? "S_" : fmt::format("S{:X}_", place - 1);
    const std::string code = layers.front() + mangle(layers.drop_front(), scalar);
    seen_.push_back(whole);
    return code;
  }

 private:
  std::vector<std::string> seen_;
};

std::string symbol_of(llvm::StringRef name, llvm::ArrayRef<Parameter> parameters) {
  Mangler mangler;
  std::string codes = parameters.empty() ? "v" : "";
  for (const Parameter& parameter : parameters) codes += mangler.mangle(parameter.layers, parameter.scalar);
  return mangled_symbol(name, codes);
}

}  // namespace

Parameter of_type(llvm::Type* type, Sign sign) {
  Parameter parameter{nullptr, {}, scalar_code(*type->getScalarType(), sign)};
  if (type->isVectorTy()) parameter.layers.push_back(fmt::format("Dv{}_", spir::component_count(*type)));
  return parameter;
}

Parameter by_value(llvm::Value* value, Sign sign) {
  Parameter parameter = of_type(value->getType(), sign);
  parameter.value = value;
  return parameter;
}

Parameter named(llvm::Value* value, llvm::StringRef type) {
  return {value, {std::to_string(type.size()) + type.str()}, ""};
}

Parameter pointer_to(llvm::Value* pointer, llvm::StringRef qualifiers, Parameter pointee) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  const std::string space_code = space == spir::kPrivate ? "" : fmt::format("U3AS{}", space);
  pointee.layers.insert(pointee.layers.begin(), {"P", space_code + qualifiers.str()});
  pointee.value = pointer;
  return pointee;
}

Parameter image_parameter(const Value& image) {
  const Instruction& type = *image.type->definition;
  require(type.op == Op::OpTypeImage, "its operand is not an image");
  constexpr std::array kAccesses = {"ro", "wo", "rw"};
  return named(image.ir, fmt::format("ocl_{}_{}", image_name(type), kAccesses[static_cast<int>(image_access(type))]));
}

std::string size_suffix(const llvm::Type& type) {
  return type.isVectorTy() ? std::to_string(spir::component_count(type)) : "";
}

std::string type_name(const llvm::Type& type, Sign sign) {
  const unsigned bits = type.getScalarSizeInBits();
  if (type.isFPOrFPVectorTy()) return (bits == 16 ? "half" : bits == 32 ? "float" : "double") + size_suffix(type);
  const char* name = bits <= 8 ? "char" : bits <= 16 ? "short" : bits <= 32 ? "int" : "long";
  return fmt::format("{}{}{}", sign == Sign::signed_integers ? "" : "u", name, size_suffix(type));
}

std::string_view rounding_suffix(std::uint32_t mode) {
  constexpr std::array<std::string_view, 4> kSuffixes = {"_rte", "_rtz", "_rtp", "_rtn"};
  require(mode < kSuffixes.size(), "there is no rounding mode {}", mode);
  return kSuffixes[mode];
}

bool has_overload(llvm::StringRef name, llvm::ArrayRef<Parameter> parameters) {
  return is_builtin(symbol_of(name, parameters));
}

llvm::CallInst* call(Reader& reader, const llvm::Twine& name, llvm::ArrayRef<Parameter> parameters) {
  llvm::SmallVector<llvm::Value*> arguments;
  for (const Parameter& parameter : parameters) arguments.push_back(parameter.value);
  return call_symbol(reader, symbol_of(name.str(), parameters), arguments);
}

llvm::CallInst* call_symbol(Reader& reader, const std::string& symbol, llvm::ArrayRef<llvm::Value*> arguments) {
  if (!is_builtin(symbol)) refuse("OpenCL does not have it for these types: there is no {}", llvm::demangle(symbol));
  llvm::Function* function = reader.module.getFunction(symbol);
  if (function == nullptr) {
    function = llvm::Function::Create(builtin_type(reader.module.getContext(), symbol),
                                      llvm::GlobalValue::ExternalLinkage, symbol, reader.module);
    function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    function->setConvergent();
    function->setDoesNotThrow();
  }
  const auto types = llvm::map_range(arguments, [](const llvm::Value* argument) { return argument->getType(); });
  if (!llvm::equal(types, function->getFunctionType()->params()))
    refuse("its operands do not suit {}", llvm::demangle(symbol));
  llvm::CallInst* result = reader.builder.CreateCall(function, arguments);
  result->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return result;
}

llvm::Value* map_components(Reader& reader, llvm::Value* value, llvm::function_ref<llvm::Value*(llvm::Value*)> each) {
  if (!value->getType()->isVectorTy()) return each(value);
  llvm::Value* result = llvm::PoisonValue::get(value->getType());
  for (unsigned index = 0; index < spir::component_count(*value->getType()); ++index)
    result = reader.builder.CreateInsertElement(result, each(reader.builder.CreateExtractElement(value, index)), index);
  return result;
}

}  // namespace refcl::compiler::spirv
