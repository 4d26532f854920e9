// Links from the embedded archive only what a module needs.
#include "compiler/library/library.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>

#include <stdexcept>

#include "compiler/library/archive.hpp"
#include "compiler/support/embedded.hpp"

namespace refcl::compiler {

REFCL_DECLARE_EMBEDDED(refcl_builtin_archive)

namespace {

using Symbols = std::vector<std::string>;

std::optional<std::string_view> find_builtin(std::string_view symbol) {
  return Archive(refcl_builtin_archive()).find(symbol);
}

void check(llvm::Error error) {
  if (error) throw std::runtime_error("cannot link the built-in library: " + llvm::toString(std::move(error)));
}

Symbols missing_builtins(const llvm::Module& module) {
  Symbols symbols;
  for (const llvm::GlobalObject& object : module.global_objects())
    if (object.isDeclaration() && !object.use_empty() && is_builtin(object.getName()))
      symbols.emplace_back(object.getName());
  return symbols;
}

// Moves the symbols over, with whatever they use of the same source.
void move_symbols(llvm::IRMover& mover, std::unique_ptr<llvm::Module> source, const Symbols& symbols) {
  source->setTargetTriple(mover.getModule().getTargetTriple());
  source->setDataLayout(mover.getModule().getDataLayout());
  std::vector<llvm::GlobalValue*> values;
  for (const std::string& symbol : symbols) values.push_back(source->getNamedValue(symbol));
  const auto take_along = [](llvm::GlobalValue& value, const llvm::IRMover::ValueAdder& add) { add(value); };
  check(mover.move(std::move(source), values, take_along, /*IsPerformingImport=*/false));
}

// Adds the symbols, reading each of the archive's modules once.
void add_builtins(llvm::IRMover& mover, const Symbols& symbols) {
  llvm::Module& library = mover.getModule();
  const auto by_position = [](std::string_view a, std::string_view b) { return a.data() < b.data(); };
  std::map<std::string_view, Symbols, decltype(by_position)> wanted;
  for (const std::string& symbol : symbols) wanted[*find_builtin(symbol)].push_back(symbol);

  for (const auto& [bitcode, its_symbols] : wanted) {
    auto source = llvm::getLazyBitcodeModule({bitcode, "builtins"}, library.getContext());
    check(source.takeError());
    move_symbols(mover, std::move(*source), its_symbols);
  }
}

}  // namespace

bool is_builtin(std::string_view symbol) { return find_builtin(symbol).has_value(); }

llvm::FunctionType* builtin_type(llvm::LLVMContext& context, std::string_view symbol) {
  const std::optional<std::string_view> bitcode = find_builtin(symbol);
  if (!bitcode) return nullptr;
  auto source = llvm::getLazyBitcodeModule({*bitcode, "builtins"}, context);
  check(source.takeError());
  const llvm::Function* function = (*source)->getFunction(symbol);
  return function != nullptr ? function->getFunctionType() : nullptr;
}

void link_builtins(llvm::Module& module) {
  const Symbols used = missing_builtins(module);
  if (used.empty()) return;

  // The built-ins are first joined apart from the program, so that they bind to each other and not to it.
  auto library = std::make_unique<llvm::Module>("builtins", module.getContext());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  llvm::IRMover collector(*library);
  for (Symbols missing = used; !missing.empty(); missing = missing_builtins(*library)) add_builtins(collector, missing);
  for (llvm::GlobalObject& object : library->global_objects())
    if (!object.isDeclaration() && !llvm::is_contained(used, object.getName()))
      object.setLinkage(llvm::GlobalValue::InternalLinkage);

  llvm::IRMover mover(module);
  move_symbols(mover, std::move(library), used);
  for (const std::string& symbol : used) module.getNamedValue(symbol)->setLinkage(llvm::GlobalValue::InternalLinkage);
}

}  // namespace refcl::compiler
