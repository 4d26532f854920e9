// A function's variables and their types, for a debugger.
#include "compiler/spirv/debug_info.hpp"

namespace refcl::compiler::spirv {
namespace {

using Kind = DebugEntry::Kind;

constexpr unsigned kMaxDepth = 200;
constexpr unsigned kPointerBits = 64;
constexpr unsigned kUnionTag = 2;

unsigned dwarf_encoding(unsigned encoding) {
  using namespace llvm::dwarf;
  constexpr std::array kEncodings = {DW_ATE_unsigned, DW_ATE_address,     DW_ATE_boolean,  DW_ATE_float,
                                     DW_ATE_signed,   DW_ATE_signed_char, DW_ATE_unsigned, DW_ATE_unsigned_char};
  return kEncodings[encoding < kEncodings.size() ? encoding : 0];
}

// Aliases have no size of their own.
std::uint64_t bits_of(const llvm::DIType* type) {
  while (type != nullptr && type->getSizeInBits() == 0 && llvm::isa<llvm::DIDerivedType>(type))
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  return type != nullptr ? type->getSizeInBits() : 0;
}

}  // namespace

// Only a variable that is in memory as a whole is described, as all are in unoptimized code.
void DebugInfo::declare(const DebugEntry& entry) {
  const DebugEntry variable = entry.entry(0);
  const auto value = reader_.values.find(entry.word(1));
  llvm::BasicBlock* block = reader_.builder.GetInsertBlock();
  if (variable.kind() != Kind::local_variable || value == reader_.values.end() || scope_ == nullptr ||
      block == nullptr || value->second.ir == nullptr) {
    return;
  }
  llvm::Value* address = value->second.ir->stripPointerCasts();
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(address);
  if (!llvm::isa<llvm::AllocaInst>(address) && (parameter == nullptr || !parameter->hasByValAttr())) return;
  llvm::DILocalScope* inner = scope(variable.entry(5));
  llvm::DIType* described = type(variable.entry(1));
  if (inner == nullptr || described == nullptr || inner->getSubprogram() != scope_->getScope()->getSubprogram()) return;
  llvm::DILocalVariable*& local = variables_[variable.id()];
  if (local == nullptr)
    local = builder_.createAutoVariable(inner, variable.text(0), file(variable.word(2)), variable.number(3), described);
  builder_.insertDeclare(address, local, builder_.createExpression(), location(), block);
}

llvm::DIType* DebugInfo::type(const DebugEntry& entry, unsigned depth) {
  const auto [known, is_new] = types_.try_emplace(entry.id());
  if (!is_new || depth == kMaxDepth) return known->second;
  llvm::DIType* made = make_type(entry, depth + 1);
  return types_[entry.id()] = made;
}

llvm::DIType* DebugInfo::make_type(const DebugEntry& entry, unsigned depth) {
  switch (entry.kind()) {
    case Kind::basic_type:
      return builder_.createBasicType(entry.text(0), entry.constant(1), dwarf_encoding(entry.number(2)));
    case Kind::pointer: return builder_.createPointerType(type(entry.entry(0), depth), kPointerBits);
    case Kind::qualifier: return type(entry.entry(0), depth);
    case Kind::type_alias:
      return builder_.createTypedef(type(entry.entry(1), depth), entry.text(0), nullptr, 0, nullptr);
    case Kind::enumeration:
      return builder_.createBasicType(entry.text(0), entry.constant(6), llvm::dwarf::DW_ATE_signed);
    case Kind::array:
    case Kind::vector: return make_array(entry, depth);
    case Kind::composite: return make_composite(entry, depth);
    default: return nullptr;
  }
}

llvm::DIType* DebugInfo::make_array(const DebugEntry& entry, unsigned depth) {
  llvm::DIType* element = type(entry.entry(0), depth);
  if (element == nullptr) return nullptr;
  std::uint64_t bits = bits_of(element);
  llvm::SmallVector<llvm::Metadata*> ranges;
  for (unsigned index = 1; index < entry.size(); ++index) {
    const std::uint64_t count = entry.kind() == Kind::vector                  ? entry.number(index)
                                : entry.entry(index).kind() == Kind::subrange ? entry.entry(index).constant(2)
                                                                              : entry.constant(index);
    if (count == 0 || count > INT32_MAX) break;  // some compilers add the lower bounds
    ranges.push_back(builder_.getOrCreateSubrange(0, static_cast<std::int64_t>(count)));
    bits *= count;
  }
  return builder_.createArrayType(bits, 0, element, builder_.getOrCreateArray(ranges));
}

llvm::DIType* DebugInfo::make_composite(const DebugEntry& entry, unsigned depth) {
  constexpr unsigned kFirstMember = 9;
  const auto tag = entry.number(1) == kUnionTag ? llvm::dwarf::DW_TAG_union_type : llvm::dwarf::DW_TAG_structure_type;
  // A distinct node can be known before its members, which may point to it.
  llvm::DICompositeType* composite =
      llvm::MDNode::replaceWithDistinct(llvm::TempDICompositeType(builder_.createReplaceableCompositeType(
          tag, entry.text(0), nullptr, nullptr, 0, 0, entry.constant(7), 0, llvm::DINode::FlagZero)));
  types_[entry.id()] = composite;
  const unsigned has_parent = entry.is_of(InstructionSet::debug_literals) ? 1 : 0;
  llvm::SmallVector<llvm::Metadata*> members;
  for (unsigned index = kFirstMember; index < entry.size(); ++index) {
    const DebugEntry member = entry.entry(index);
    const bool is_base = member.kind() == Kind::inheritance;
    if (!is_base && (member.kind() != Kind::member || member.constant(6 + has_parent) == 0)) continue;
    llvm::DIType* part = type(member.entry(is_base ? has_parent : 1), depth);
    if (part == nullptr || part == composite) continue;
    members.push_back(builder_.createMemberType(composite, is_base ? "" : member.text(0), nullptr, 0, bits_of(part), 0,
                                                member.constant((is_base ? 1 : 5) + has_parent), llvm::DINode::FlagZero,
                                                part));
  }
  composite->replaceElements(builder_.getOrCreateArray(members));
  return composite;
}

}  // namespace refcl::compiler::spirv
