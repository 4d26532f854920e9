// A node's line cannot change, so each scope, variable and location is made anew.
#include "compiler/sources/rename_lines.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace refcl::compiler::sources {
namespace {

// Operands that have no setter.
constexpr unsigned kScopeOfVariable = 0;
constexpr unsigned kScopeOfType = 1;

class Renamer {
 public:
  Renamer(llvm::LLVMContext& context, SourceMap& map) : context_(context), map_(map) {}

  void rename(llvm::Function& function) {
    if (function.isDeclaration() || function.getSubprogram() == nullptr) return;
    function.setSubprogram(llvm::cast<llvm::DISubprogram>(scope(function.getSubprogram())));
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      instruction.setDebugLoc(location(instruction.getDebugLoc()));
      llvm::updateLoopMetadataDebugLocations(instruction, [&](llvm::Metadata* node) -> llvm::Metadata* {
        auto* old = llvm::dyn_cast<llvm::DILocation>(node);
        return old != nullptr ? location(old) : node;
      });
      for (llvm::DbgRecord& record : llvm::make_early_inc_range(instruction.getDbgRecordRange())) rename(record);
    }
  }

  // One that a function declares moves to the function's new scope.
  void rename(llvm::DIGlobalVariable& variable) {
    if (auto* old = llvm::dyn_cast_or_null<llvm::DILocalScope>(variable.getScope()))
      variable.replaceOperandWith(kScopeOfVariable, scope(old));
  }

 private:
  void rename(llvm::DbgRecord& record) {
    auto* declaration = llvm::dyn_cast<llvm::DbgVariableRecord>(&record);
    if (declaration == nullptr) return record.eraseFromParent();
    const llvm::DILocalVariable* old = declaration->getVariable();
    const auto [file, line] = place(old->getFile(), old->getLine());
    declaration->setVariable(llvm::DILocalVariable::get(context_, scope(old->getScope()), old->getName(), file, line,
                                                        old->getType(), old->getArg(), old->getFlags(),
                                                        old->getAlignInBits(), old->getAnnotations()));
    record.setDebugLoc(location(record.getDebugLoc()));
  }

  std::pair<llvm::DIFile*, unsigned> place(llvm::DIFile* file, unsigned line) {
    if (file == nullptr || line == 0) return {file, line};
    const auto [entry, is_new] = places_.try_emplace({file, line}, file, line);
    if (!is_new) return entry->second;
    const auto checksum = file->getChecksum();
    if (const std::optional<Place> found = map_.find(file->getFilename(), checksum ? checksum->Value : "", line)) {
      const llvm::DIFile::ChecksumInfo<llvm::StringRef> md5(llvm::DIFile::CSK_MD5, found->file->checksum);
      entry->second = {llvm::DIFile::get(context_, found->file->path, "", md5), found->line};
    }
    return entry->second;
  }

  llvm::DILocalScope* scope(llvm::DILocalScope* old) {
    old = old->getNonLexicalBlockFileScope();
    if (llvm::DILocalScope* known = scopes_.lookup(old)) return known;
    llvm::DILocalScope* fresh = nullptr;
    if (const auto* block = llvm::dyn_cast<llvm::DILexicalBlock>(old)) {
      const auto [file, line] = place(block->getFile(), block->getLine());
      fresh = llvm::DILexicalBlock::getDistinct(context_, scope(block->getScope()), file, line, block->getColumn());
    } else {
      const auto& function = llvm::cast<llvm::DISubprogram>(*old);
      const auto [file, line] = place(function.getFile(), function.getLine());
      fresh = llvm::DISubprogram::getDistinct(context_, file, function.getName(), function.getLinkageName(), file, line,
                                              function.getType(), line + function.getScopeLine() - function.getLine(),
                                              nullptr, 0, 0, function.getFlags(), function.getSPFlags(),
                                              function.getUnit());
    }
    return scopes_[old] = fresh;
  }

  llvm::DILocation* location(const llvm::DILocation* old) {
    if (old == nullptr) return nullptr;
    const auto [file, line] = place(old->getFile(), old->getLine());
    llvm::DILocalScope* inner = scope(old->getScope());
    if (line != 0 && inner->getFile() != file) inner = llvm::DILexicalBlockFile::get(context_, inner, file, 0);
    return llvm::DILocation::get(context_, line, old->getColumn(), inner, location(old->getInlinedAt()));
  }

  llvm::LLVMContext& context_;
  SourceMap& map_;
  llvm::DenseMap<std::pair<llvm::DIFile*, unsigned>, std::pair<llvm::DIFile*, unsigned>> places_;
  llvm::DenseMap<llvm::DILocalScope*, llvm::DILocalScope*> scopes_;
};

}  // namespace

void rename_lines(llvm::Module& module, SourceMap& map) {
  // A debugger would not read a type that is left in a function's old scope, so such types move to program scope.
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  for (llvm::DIType* type : finder.types()) {
    if (llvm::isa_and_present<llvm::DILocalScope>(type->getScope())) type->replaceOperandWith(kScopeOfType, nullptr);
  }

  Renamer renamer(module.getContext(), map);
  for (llvm::Function& function : module) renamer.rename(function);
  for (const llvm::DICompileUnit* unit : module.debug_compile_units()) {
    for (const llvm::DIGlobalVariableExpression* variable : unit->getGlobalVariables())
      renamer.rename(*variable->getVariable());
  }
}

}  // namespace refcl::compiler::sources
