#include "compiler/spirv/source_parameters.hpp"

#include <llvm/ADT/SetVector.h>

#include "compiler/spirv/builtin_calls.hpp"
#include "compiler/spirv/debug_info.hpp"

namespace refcl::compiler::spirv {
namespace {

using Kind = DebugEntry::Kind;
using Instructions = std::span<const Instruction>;

constexpr unsigned kMaxSteps = 16;  // through casts or aliases

Instructions instructions_of(const Instruction& function) {
  const Instruction* end = &function;
  while (end->op != Op::OpFunctionEnd) ++end;
  return {&function, end};
}

std::vector<Id> parameters_of(Instructions function) {
  std::vector<Id> parameters;
  for (const Instruction& instruction : function) {
    if (instruction.op == Op::OpFunctionParameter) parameters.push_back(instruction.result);
  }
  return parameters;
}

// Khronos's translator makes each entry point a function that only passes its parameters on.
Instructions body_of(const Binary& binary, Instructions entry) {
  const auto call = std::ranges::find(entry, Op::OpFunctionCall, &Instruction::op);
  const bool passes_all = call != entry.end() && std::ranges::equal(call->operands.subspan(1), parameters_of(entry));
  return passes_all ? instructions_of(*binary.definition((*call)[0])) : entry;
}

Id without_casts(const Binary& binary, Id id) {
  for (unsigned step = 0; step < kMaxSteps; ++step) {
    const Instruction* cast = binary.definition(id);
    if (cast == nullptr || (cast->op != Op::OpBitcast && cast->op != Op::OpPtrCastToGeneric)) break;
    id = (*cast)[0];
  }
  return id;
}

DebugEntry without_aliases(DebugEntry type) {
  for (unsigned step = 0; step < kMaxSteps && (type.kind() == Kind::qualifier || type.kind() == Kind::type_alias);
       ++step)
    type = type.entry(type.kind() == Kind::qualifier ? 0 : 1);
  return type;
}

std::string pointer_type(llvm::LLVMContext& context, const DebugEntry& described) {
  constexpr unsigned kFloat = 3;  // of the encodings. The signed ones follow it, and then the unsigned ones.
  constexpr unsigned kUnsigned = 6;
  const DebugEntry pointer = without_aliases(described);
  const DebugEntry element = without_aliases(pointer.entry(0));
  const std::uint64_t bits = element.constant(1);
  if (pointer.kind() != Kind::pointer || element.kind() != Kind::basic_type || element.number(2) < kFloat ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, bits)) {
    return "";
  }
  if (element.number(2) == kFloat) return bits == 16 ? "half*" : bits == 32 ? "float*" : "double*";
  const Sign sign = element.number(2) < kUnsigned ? Sign::signed_integers : Sign::unsigned_integers;
  return type_name(*llvm::IntegerType::get(context, bits), sign) + '*';
}

using Addresses = llvm::SmallSetVector<const llvm::Value*, 16>;

// Adds the values that a use of an address passes it on to. Unoptimized code keeps it in a variable.
void follow(const llvm::Use& use, Addresses& addresses) {
  const llvm::User* user = use.getUser();
  if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode, llvm::SelectInst>(user)) {
    addresses.insert(user);
  } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
    if (!call->getCalledFunction()->isDeclaration())
      addresses.insert(call->getCalledFunction()->getArg(use.getOperandNo()));
  } else if (llvm::isa_and_present<llvm::AllocaInst>(llvm::getLoadStorePointerOperand(user))) {
    for (const llvm::User* access : llvm::getLoadStorePointerOperand(user)->users()) {
      if (llvm::isa<llvm::LoadInst>(access) && access->getType()->isPointerTy()) addresses.insert(access);
    }
  }
}

}  // namespace

std::string pointer_type_by_use(const llvm::Argument& pointer) {
  Addresses addresses;
  addresses.insert(&pointer);
  llvm::SmallPtrSet<const llvm::Type*, 2> elements;
  for (std::size_t next = 0; next < addresses.size(); ++next) {
    for (const llvm::Use& use : addresses[next]->uses()) {
      if (llvm::getLoadStorePointerOperand(use.getUser()) == use.get()) {
        elements.insert(llvm::getLoadStoreType(use.getUser())->getScalarType());
      } else {
        follow(use, addresses);
      }
    }
  }
  const llvm::Type* element = elements.size() == 1 ? *elements.begin() : nullptr;
  const bool is_number = element != nullptr && (element->isIntegerTy() || element->isFloatingPointTy());
  return is_number ? type_name(*element, Sign::signed_integers) + '*' : "void*";
}

std::vector<SourceParameter> source_parameters(const Reader& reader, const Instruction& function) {
  const Binary& binary = reader.binary;
  const Instructions body = body_of(binary, instructions_of(function));
  std::vector<SourceParameter> parameters;
  std::unordered_map<Id, std::size_t> holders;  // each parameter, and the variable that it is first stored in
  for (const Id id : parameters_of(body)) {
    holders[id] = parameters.size();
    parameters.emplace_back();
  }
  for (const Instruction& instruction : body) {
    if (instruction.op != Op::OpStore) continue;
    const Instruction* value = binary.definition(without_casts(binary, instruction[1]));
    if (value->op == Op::OpFunctionParameter)
      holders.emplace(without_casts(binary, instruction[0]), holders.at(value->result));
  }
  for (const Instruction& instruction : body) {
    const DebugEntry entry(reader, &instruction);
    if (entry.kind() != Kind::declare && entry.kind() != Kind::value) continue;
    const auto holder = holders.find(without_casts(binary, entry.word(1)));
    const DebugEntry variable = entry.entry(0);
    if (holder == holders.end() || variable.kind() != Kind::local_variable) continue;
    SourceParameter& parameter = parameters[holder->second];
    if (parameter.name.empty())
      parameter = {variable.text(0), pointer_type(reader.module.getContext(), variable.entry(1))};
  }
  return parameters;
}

}  // namespace refcl::compiler::spirv
