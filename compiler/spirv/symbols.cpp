// Variables at module scope, and the names and linkage of those and of functions.
#include "compiler/library/library.hpp"
#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {
namespace {

constexpr std::uint64_t kMaxVariableSize = std::uint64_t{256} << 20;
constexpr auto kHostAccess = static_cast<spv::Decoration>(6147);  // of SPV_INTEL_global_variable_decorations

// Whether the name means something to LLVM or to refcl's passes.
bool is_reserved(llvm::StringRef name) {
  return name.empty() || name.starts_with("llvm.") || name.starts_with("refcl.") || name.starts_with("__refcl_") ||
         name.starts_with("\1");
}

bool is_of_library(llvm::StringRef name) {
  return name == "printf" || name == "__translate_sampler_initializer" || is_builtin(name);
}

void give_external_name(llvm::GlobalObject& symbol, const std::string& name) {
  require(!is_reserved(name), "the name '{}' is reserved", name);
  symbol.setName(name);
  require(symbol.getName() == name, "the name '{}' is given twice", name);
}

// Some compilers leave a built-in of OpenCL C as a call of its mangled name.
void check_import(llvm::GlobalObject& symbol, const std::string& name) {
  if (!is_of_library(name)) return;
  require(symbol.getValueType() == builtin_type(symbol.getContext(), name),
          "'{}' is a built-in function, and has another type", name);
}

// DPC++'s libraries import a few of LLVM's intrinsics. Returns whether this is one of them.
bool import_intrinsic(llvm::GlobalObject& symbol, const std::string& name) {
  namespace intrinsic = llvm::Intrinsic;
  constexpr std::array kImported = {intrinsic::is_fpclass, intrinsic::sadd_sat, intrinsic::ssub_sat,
                                    intrinsic::uadd_sat, intrinsic::usub_sat};
  auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
  const intrinsic::ID id = llvm::StringRef(name).starts_with("llvm.") ? intrinsic::lookupIntrinsicID(name) : 0;
  if (function == nullptr || !llvm::is_contained(kImported, id)) return false;
  llvm::FunctionType* type = function->getFunctionType();
  llvm::SmallVector<llvm::Type*> overloads;
  require(intrinsic::getIntrinsicSignature(id, type, overloads) &&
              intrinsic::getName(id, overloads, function->getParent(), type) == name,
          "'{}' has another type", name);
  function->setName(name);
  require(function->getName() == name, "the name '{}' is given twice", name);
  function->setAttributes(intrinsic::getAttributes(function->getContext(), id, type));
  return true;
}

// Compilers give these names to string literals and to the initial values of arrays.
bool is_literal(llvm::StringRef name) {
  return name.empty() || name.starts_with(".str") || name.starts_with("__const");
}

llvm::Constant* initial_value(Reader& reader, const Type& type, unsigned space) {
  llvm::Constant* value = llvm::Constant::getNullValue(type.memory);
  if (reader.current->size() > 1) {
    const Value given = reader.operand(1, type);
    if (!type.value->isTargetExtTy() && !llvm::isa<llvm::UndefValue>(given.ir))
      value = llvm::cast<llvm::Constant>(reader.to_memory(given));
  }
  if (space != spir::kLocal) return value;
  require(value->isNullValue(), "a variable in local memory cannot have an initializer");
  return llvm::UndefValue::get(type.memory);
}

}  // namespace

bool is_imported(const Reader& reader, Id id) {
  const std::optional<Instruction> linkage = reader.binary.decoration(id, spv::Decoration::LinkageAttributes);
  return linkage && static_cast<spv::LinkageType>((*linkage)[words_of(linkage->text(0))]) == spv::LinkageType::Import;
}

void name_symbol(Reader& reader, llvm::GlobalObject& symbol, Id id, bool is_defined) {
  const std::optional<Instruction> linkage = reader.binary.decoration(id, spv::Decoration::LinkageAttributes);
  const std::string name = linkage ? linkage->text(0) : reader.binary.name(id);
  const auto kind = linkage ? std::optional(static_cast<spv::LinkageType>((*linkage)[words_of(name)])) : std::nullopt;
  if (kind == spv::LinkageType::Import) {
    require(!is_defined, "'{}' is imported, and also defined", name);
    if (import_intrinsic(symbol, name)) return;
    check_import(symbol, name);
    return give_external_name(symbol, name);
  }
  require(is_defined, "it has no body, and is not imported");
  if (!kind || is_of_library(name)) {
    symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
    reader.internal_names.emplace_back(&symbol, name.empty() ? fmt::format("%{}", id) : name);
    return;
  }
  require(kind == spv::LinkageType::Export || kind == spv::LinkageType::LinkOnceODR, "its linkage type is unknown");
  // The linker would drop a linkonce definition that only a later module uses.
  if (kind == spv::LinkageType::LinkOnceODR) symbol.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  give_external_name(symbol, name);
}

// Compilers export a kernel's body under the kernel's name. It takes the name that Clang would give it.
void name_kernel(llvm::Function& kernel, const std::string& name) {
  require(!is_of_library(name), "'{}' is the name of a built-in function", name);
  llvm::Function* body = kernel.getParent()->getFunction(name);
  if (body != nullptr && body != &kernel && !body->isDeclaration() && !spir::is_kernel(*body)) {
    const std::string body_name = (spir::kKernelBodyPrefix + name).str();
    body->setName(body_name);
    if (body->getName() != body_name) body->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  if (!kernel.hasWeakODRLinkage()) kernel.setLinkage(llvm::GlobalValue::ExternalLinkage);
  give_external_name(kernel, name);
}

void name_internal_symbols(Reader& reader) {
  for (const auto& [symbol, name] : reader.internal_names) {
    if (!symbol->hasName()) symbol->setName(is_reserved(name) || is_of_library(name) ? "own." + name : name);
  }
}

void read_variable(Reader& reader) {
  const Id id = reader.current->result;
  const Type& type = reader.sized_type(reader.pointee(reader.result_type()).definition->result);
  require(reader.size_of(type) <= kMaxVariableSize, "a variable may have at most {} MiB", kMaxVariableSize >> 20);
  const unsigned space = reader.result()->getPointerAddressSpace();
  auto* variable = new llvm::GlobalVariable(reader.module, type.memory, false, llvm::GlobalValue::ExternalLinkage,
                                            nullptr, "", nullptr, llvm::GlobalValue::NotThreadLocal,
                                            space);  // the module owns it
  if (const std::optional<Instruction> builtin = reader.binary.decoration(id, spv::Decoration::BuiltIn)) {
    add_builtin_variable(reader, *variable, (*builtin)[0]);
    return reader.define(variable);
  }
  require(space != spir::kPrivate && space != spir::kGeneric,
          "a variable at module scope must be a built-in, or in CrossWorkgroup, UniformConstant or Workgroup storage");

  const bool is_defined = !is_imported(reader, id);
  if (is_defined) variable->setInitializer(initial_value(reader, type, space));
  const std::optional<Instruction> host_access = reader.binary.decoration(id, kHostAccess);
  require(!host_access || space == spir::kGlobal, "the host can reach only a variable in CrossWorkgroup storage");
  if (host_access) variable->addAttribute(spir::kHostName, host_access->text(1));
  variable->setConstant(space == spir::kConstant ||
                        (space == spir::kGlobal && !host_access && reader.is_decorated(spv::Decoration::Constant)));
  variable->setAlignment(declared_alignment(reader, id, type));
  name_symbol(reader, *variable, id, is_defined);
  if (!reader.is_decorated(spv::Decoration::LinkageAttributes) && variable->isConstant() &&
      is_literal(reader.binary.name(id)))
    variable->setLinkage(llvm::GlobalValue::PrivateLinkage);
  reader.define(variable);
}

}  // namespace refcl::compiler::spirv
