#include "compiler/instrument/catalog.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

#include <bit>

#include "compiler/abi/launch.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/spir.hpp"
#include "compiler/ir/variable_area.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::Space;

constexpr const char* kName = "refcl.name";
constexpr std::size_t kMostMembers = 64;  // the screen compares each object with each other

// Clang calls a function's variable "function.name", and the linker may add ".2". Literals have no name.
llvm::StringRef source_name(const llvm::GlobalVariable& variable) {
  if (variable.hasPrivateLinkage()) return {};
  llvm::StringRef name = variable.getName();
  if (const auto [rest, last] = name.rsplit('.'); !last.empty() && llvm::isDigit(last.front())) name = rest;
  return name.substr(name.rfind('.') + 1);
}

Space space_of(const llvm::GlobalVariable& variable) {
  if (variable.getAddressSpace() == spir::kLocal) return Space::local;
  return variable.getAddressSpace() == spir::kGlobal ? Space::global : Space::constant;
}

bool is_update(const llvm::Instruction& instruction) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (update == nullptr) return llvm::isa<llvm::AtomicCmpXchgInst>(instruction);
  return update->getOperation() != llvm::AtomicRMWInst::Xchg || !update->use_empty();
}

// Clang gives some instructions no line. The nearest that has one is of the same statement.
const llvm::DILocation* location_of(const llvm::Instruction& instruction) {
  const auto has_line = [](const llvm::Instruction& other) {
    return other.getDebugLoc() && other.getDebugLoc().getLine() != 0;
  };
  for (const llvm::Instruction* other = &instruction; other != nullptr; other = other->getPrevNode()) {
    if (has_line(*other)) return other->getDebugLoc();
  }
  for (const llvm::Instruction* other = &instruction; other != nullptr; other = other->getNextNode()) {
    if (has_line(*other)) return other->getDebugLoc();
  }
  return nullptr;
}

// The function itself has lost it if its signature was changed.
const llvm::DISubprogram* declaration_of(const llvm::Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const llvm::DILocation* location = instruction.getDebugLoc())
      return location->getInlinedAtScope()->getSubprogram();
  }
  return nullptr;
}

}  // namespace

bool holds_pointer(const llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), holds_pointer);
}

llvm::Align generous_alignment(std::uint64_t size, llvm::Align declared) {
  return std::max(declared, llvm::Align(std::bit_floor(std::clamp<std::uint64_t>(size, 1, abi::kAlignment))));
}

void Catalog::mark(llvm::GlobalVariable& variable) {
  llvm::LLVMContext& context = variable.getContext();
  variable.setMetadata(kName, llvm::MDNode::get(context, llvm::MDString::get(context, source_name(variable))));
}

Catalog::Catalog(llvm::Function& kernel, const std::vector<SourceFile>& sources, std::vector<bool> written_arguments,
                 bool lists_members)
    : module_(*kernel.getParent()), text_(sources) {
  tables_.written_arguments = std::move(written_arguments);
  for (const llvm::Argument& argument : kernel.args()) {
    if (lists_members && argument.hasByValAttr()) add_members(argument.getArgNo(), argument.getParamByValType(), 0);
  }
  const llvm::DISubprogram* declaration = declaration_of(kernel);
  tables_.declaration = declaration != nullptr && declaration->getFile() != nullptr
                            ? position_at(declaration->getFile(), declaration->getLine(), 1)
                            : position_at(nullptr, 0, 0);
  for (const SourceFile& source : sources)
    tables_.program_hash = tables_.program_hash * 31 + llvm::xxh3_64bits(source.text);
  for (llvm::GlobalVariable& variable : module_.globals()) {
    const llvm::MDNode* name = variable.getMetadata(kName);
    if (name == nullptr) continue;
    llvm::Type* type = variable.getValueType();
    globals_.push_back(&variable);
    ids_[&variable] = add({.space = space_of(variable),
                           .name = llvm::cast<llvm::MDString>(name->getOperand(0))->getString().str(),
                           .size = module_.getDataLayout().getTypeAllocSize(type)},
                          type);
    if (space_of(variable) != Space::local && holds_pointer(type)) tables_.has_pointer_variables = true;
  }
}

void Catalog::add_members(std::uint32_t argument, llvm::Type* type, std::uint64_t offset) {
  const llvm::DataLayout& types = module_.getDataLayout();
  if (tables_.members.size() == kMostMembers || !holds_pointer(type)) return;
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    for (const auto [index, member] : llvm::enumerate(structure->elements()))
      add_members(argument, member, offset + types.getStructLayout(structure)->getElementOffset(index));
  } else if (type->isArrayTy()) {
    llvm::Type* element = type->getArrayElementType();
    for (std::uint64_t index = 0; index < std::min<std::uint64_t>(type->getArrayNumElements(), kMostMembers); ++index)
      add_members(argument, element, offset + index * types.getTypeAllocSize(element));
  } else if (type->isPointerTy()) {
    tables_.members.push_back({argument, offset});
  }
}

llvm::SmallVector<std::pair<std::uint64_t, ObjectId>> Catalog::members_of(const llvm::Argument& argument) const {
  llvm::SmallVector<std::pair<std::uint64_t, ObjectId>> found;
  for (const auto [index, member] : llvm::enumerate(tables_.members)) {
    if (member.argument == argument.getArgNo()) found.emplace_back(member.offset, first_member() + index);
  }
  return found;
}

ObjectId Catalog::add(abi::check::Variable variable, llvm::Type* type) {
  while (type->isArrayTy()) {
    type = type->getArrayElementType();
    variable.element_size = module_.getDataLayout().getTypeAllocSize(type);
  }
  tables_.variables.push_back(std::move(variable));
  return first_variable() + tables_.variables.size() - 1;
}

ObjectId Catalog::id_of(const llvm::GlobalVariable& variable) const {
  return ids_.lookup_or(&variable, abi::check::kUntracked);
}

llvm::Constant* Catalog::bare_objects() {
  if (bare_objects_ != nullptr) return bare_objects_;
  constexpr std::size_t kWords = sizeof(abi::check::Object) / sizeof(std::uint64_t);
  std::vector<std::uint64_t> words(kWords * (first_variable() + globals_.size()));
  for (std::size_t id = 0; id < words.size() / kWords; ++id)
    words[id * kWords + offsetof(abi::check::Object, id) / sizeof(std::uint64_t)] = id;
  llvm::Constant* contents = llvm::ConstantDataArray::get(module_.getContext(), words);
  return bare_objects_ = new llvm::GlobalVariable(module_, contents->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                                  contents, "refcl.objects", nullptr, llvm::GlobalValue::NotThreadLocal,
                                                  0);  // owned by the module
}

ObjectId Catalog::add_private_variable(llvm::Type* type, std::uint64_t size, const llvm::Instruction* declaration) {
  abi::check::Variable variable{.space = Space::private_memory, .size = size};
  if (declaration != nullptr) variable.declaration = position_of(*declaration);
  return add(std::move(variable), type);
}

abi::check::Site Catalog::describe(Operation operation, const llvm::Instruction& instruction) {
  return {.operation = operation,
          .is_async = is_async_access(instruction),
          .is_update = is_update(instruction),
          .is_seed = is_seed_read(instruction),
          .type = access_type_of(instruction),
          .position = {}};
}

SiteId Catalog::site(Operation operation, const llvm::Instruction& instruction) {
  abi::check::Site site = describe(operation, instruction);
  site.position = position_of(instruction);
  const auto [entry, is_new] = sites_.try_emplace(site, sites_.size());
  if (is_new) tables_.sites.push_back(site);
  return entry->second;
}

// In a kernel with more hazards than causes, the last ones share theirs.
abi::check::Cause Catalog::cause(abi::check::HazardKind kind, const llvm::Instruction& instruction) {
  const abi::check::Hazard hazard{kind, position_of(instruction)};
  const auto [entry, is_new] = hazards_.try_emplace(hazard, hazards_.size());
  if (is_new) tables_.hazards.push_back(hazard);
  return abi::check::kGreatestHazard -
         std::min<std::size_t>(entry->second, abi::check::kGreatestHazard - abi::check::kLeastHazard);
}

abi::check::Position Catalog::position_of(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = location_of(instruction);
  if (location == nullptr || location->getFile() == nullptr) return position_at(nullptr, 0, 0);
  return position_at(location->getFile(), location->getLine(), location->getColumn());
}

abi::check::Position Catalog::position_at(const llvm::DIFile* file, unsigned line, unsigned column) {
  const auto [entry, is_new] = lines_.try_emplace({file, line}, lines_.size());
  if (is_new) {
    tables_.lines.push_back(file != nullptr ? text_.describe(*file, line) : abi::check::SourceLine());
  }
  return {entry->second, column};
}

abi::check::Tables Catalog::finish(unsigned gap) {
  llvm::IRBuilder<> builder(module_.getContext());
  VariableArea area;
  llvm::SmallVector<llvm::Constant*> addresses;
  for (auto [global, variable] : llvm::zip(globals_, tables_.variables)) {
    if (variable.space == Space::local) {
      variable.address =
          area.add(variable.size + gap, generous_alignment(variable.size, global->getAlign().valueOrOne()));
    }
    addresses.push_back(variable.space == Space::local ? builder.getInt64(variable.address)
                                                       : llvm::ConstantExpr::getPtrToInt(global, builder.getInt64Ty()));
  }

  // The module owns both.
  auto* table = llvm::ConstantArray::get(llvm::ArrayType::get(builder.getInt64Ty(), addresses.size()), addresses);
  new llvm::GlobalVariable(module_, table->getType(), true, llvm::GlobalValue::ExternalLinkage, table,
                           abi::check::kAddressTable);
  llvm::Type* bytes = llvm::ArrayType::get(builder.getInt8Ty(), area.size());
  auto* locals =
      new llvm::GlobalVariable(module_, bytes, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(bytes),
                               "locals", nullptr, llvm::GlobalValue::NotThreadLocal, spir::kLocal);
  locals->setAlignment(area.alignment());
  for (auto [global, variable] : llvm::zip(globals_, tables_.variables)) {
    if (variable.space != Space::local) continue;
    global->replaceAllUsesWith(builder.CreatePtrAdd(locals, builder.getInt64(variable.address)));
    global->eraseFromParent();
  }
  return std::move(tables_);
}

}  // namespace refcl::compiler::instrument
