#include "compiler/ir/mangling.hpp"

namespace refcl::compiler {
namespace {

struct Parts {
  llvm::StringRef name;
  llvm::StringRef parameters;
};

// "_Z", the length of the name, the name, and the parameters.
Parts split(llvm::StringRef symbol) {
  llvm::StringRef rest = symbol;
  std::size_t length = 0;
  if (!rest.consume_front("_Z") || rest.consumeInteger(10, length)) return {.name = symbol};
  return {rest.take_front(length), rest.substr(length)};
}

}  // namespace

std::string mangled_symbol(llvm::StringRef name, llvm::StringRef parameters) {
  return "_Z" + std::to_string(name.size()) + name.str() + parameters.str();
}

llvm::StringRef unmangled_name(llvm::StringRef symbol) { return split(symbol).name; }

bool has_unsigned_first_parameter(llvm::StringRef symbol) {
  llvm::StringRef type = split(symbol).parameters;
  if (type.starts_with("Dv")) type = type.split('_').second;  // as in "Dv4_j" for uint4
  return type.find_first_of("htjm") == 0;                     // uchar, ushort, uint, ulong
}

}  // namespace refcl::compiler
