// The JIT gets a copy of the module with the new names in it, so the keys of its cache entries cover those too.
#include "compiler/entry/inspector.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/cache/integrity.hpp"
#include "compiler/jit/load.hpp"
#include "compiler/sources/rename_lines.hpp"
#include "compiler/support/deep_stack.hpp"

namespace refcl::compiler {
namespace {

std::shared_ptr<const Module> rewritten(const Module& original, sources::SourceMap& map) {
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});  // the reader's are only warnings
  auto ir = llvm::parseBitcodeFile({original.bitcode, "program"}, context);
  if (!ir) throw std::runtime_error(llvm::toString(ir.takeError()));
  sources::rename_lines(**ir, map);

  // A reader would silently drop debug information that is not valid.
  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(**ir, &stream))
    throw std::runtime_error("invalid code was generated: " + faults);

  auto module = std::make_shared<Module>(original);
  for (const sources::NamedFile& file : map.files()) module->sources.push_back({file.path, file.text});
  module->bitcode.clear();
  llvm::raw_string_ostream stream(module->bitcode);
  llvm::WriteBitcodeToFile(**ir, stream);
  cache::seal(*module);
  return module;
}

}  // namespace

Inspector::Inspector(Inspection inspection)
    : inspection_(std::move(inspection)), project_(inspection_.project_folder), dumps_(inspection_.source_folder) {}

void Inspector::dump(std::string_view source, std::string_view options) const {
  if (!inspection_.dumps_every_source) return;
  if (const std::optional<std::string> path = dumps_.write_program(source)) dumps_.add_options(*path, options);
}

std::unique_ptr<Executable> Inspector::load(const Device& device, std::shared_ptr<const Module> module,
                                            const cache::Cache& cache) const {
  if (!inspection_.source_folder.empty()) {
    module = on_deep_stack([&] {
      sources::SourceMap map(module->sources, project_, dumps_);
      return rewritten(*module, map);
    });
  }
  return jit::load(device, std::move(module), cache);
}

}  // namespace refcl::compiler
