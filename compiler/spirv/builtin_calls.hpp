// Calls of OpenCL C's built-in functions, under the symbols that Clang gives their overloads.
#pragma once

#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {

enum class Sign { signed_integers, unsigned_integers };

// An argument, with its type in OpenCL C.
struct Parameter {
  llvm::Value* value;
  std::vector<std::string> layers;  // the codes of the pointer, qualifiers and vector around the scalar, or a name's
  std::string scalar;               // its code; empty for a type with a name
};

// Integers are unsigned unless a sign is given.
Parameter by_value(llvm::Value* value, Sign sign = Sign::unsigned_integers);
Parameter named(llvm::Value* value, llvm::StringRef type);
// `qualifiers` is "K" for const, "V" for volatile, or empty. Of `pointee`, only the type counts.
Parameter pointer_to(llvm::Value* pointer, llvm::StringRef qualifiers, Parameter pointee);
Parameter of_type(llvm::Type* type, Sign sign = Sign::unsigned_integers);
Parameter image_parameter(const Value& image);

// As in OpenCL C: "uchar4".
std::string type_name(const llvm::Type& type, Sign sign);
// The number of components as the names of functions have it, so empty for a scalar.
std::string size_suffix(const llvm::Type& type);
// "_rte" and so on.
std::string_view rounding_suffix(std::uint32_t mode);

bool has_overload(llvm::StringRef name, llvm::ArrayRef<Parameter> parameters);

// Both refuse the instruction if the library has no such function.
llvm::CallInst* call(Reader& reader, const llvm::Twine& name, llvm::ArrayRef<Parameter> parameters = {});
llvm::CallInst* call_symbol(Reader& reader, const std::string& symbol, llvm::ArrayRef<llvm::Value*> arguments);

// Applies `each` to a scalar, or to each component of a vector.
llvm::Value* map_components(Reader& reader, llvm::Value* value, llvm::function_ref<llvm::Value*(llvm::Value*)> each);

}  // namespace refcl::compiler::spirv
