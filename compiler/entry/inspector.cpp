// The JIT gets a copy of the module with the new names and the probes in it, so its cache entries depend on those too.
#include "compiler/entry/inspector.hpp"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "compiler/cache/integrity.hpp"
#include "compiler/coverage/probes.hpp"
#include "compiler/jit/load.hpp"
#include "compiler/sources/rename_lines.hpp"
#include "compiler/support/deep_stack.hpp"
#include "support/log.hpp"

namespace refcl::compiler {
namespace {

namespace fs = std::filesystem;

struct Rewritten {
  std::shared_ptr<Module> module;
  abi::coverage::Map coverage = {};
};

Rewritten rewrite(const Module& original, sources::SourceMap& map, bool adds_probes) {
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});  // the reader's are only warnings
  auto ir = llvm::parseBitcodeFile({original.bitcode, "program"}, context);
  if (!ir) throw std::runtime_error(llvm::toString(ir.takeError()));
  sources::rename_lines(**ir, map);
  Rewritten result{std::make_shared<Module>(original)};
  if (adds_probes) result.coverage = coverage::add_probes(**ir, map.files());
  // A reader would silently drop debug information that is not valid.
  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(**ir, &stream))
    throw std::runtime_error("invalid code was generated: " + faults);

  Module& module = *result.module;
  for (const sources::NamedFile& file : map.files()) module.sources.push_back({file.path, file.text});
  module.bitcode.clear();
  llvm::raw_string_ostream stream(module.bitcode);
  llvm::WriteBitcodeToFile(**ir, stream);
  cache::seal(module);
  return result;
}

// A debugger lists only what is in a file, so it gets a folder unasked.
fs::path temporary_source_folder() {
  const char* base = std::getenv("TMPDIR");
  return fs::path(base != nullptr && base[0] == '/' ? base : "/tmp") / fmt::format("refcl-sources-{}", geteuid());
}

// Another user may have made one of that name.
bool make_private_folder(const fs::path& path) {
  mkdir(path.c_str(), S_IRWXU);
  struct stat status = {};
  if (lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0)
    return true;
  static std::atomic<bool> has_warned = false;
  if (!has_warned.exchange(true))
    print_message(fmt::format("warning: cannot keep sources for a debugger in '{}'; name a folder with REFCL_DUMP",
                              path.string()));
  return false;
}

}  // namespace

Inspector::Inspector(Inspection inspection)
    : inspection_(std::move(inspection)),
      project_(inspection_.project_folder),
      source_folder_(inspection_.source_folder.empty() ? temporary_source_folder()
                                                       : fs::path(inspection_.source_folder)),
      dumps_(source_folder_) {}

void Inspector::dump(std::string_view source, std::string_view options) const {
  if (!inspection_.dumps_every_source) return;
  if (const std::optional<std::string> path = dumps_.write_program(source)) dumps_.add_options(*path, options);
}

// The application's -g alone must not change what findings say.
bool Inspector::names_sources(const Device& device, const Module& module) const {
  if (!inspection_.source_folder.empty()) return true;
  if (module.kernels.empty() || !is_debugged(device, module.kernels.front())) return false;
  return (device.generation.debugging == Debugging::always || !device.checks.any()) &&
         make_private_folder(source_folder_);
}

std::unique_ptr<Executable> Inspector::load(const Device& device, std::shared_ptr<const Module> module,
                                            const cache::Cache& cache) const {
  jit::Audience audience{.perf = inspection_.names_for_perf};
  if (!names_sources(device, *module)) return jit::load(device, std::move(module), cache, std::move(audience));

  const bool covers = !inspection_.coverage_folder.empty();
  const Rewritten rewritten = on_deep_stack([&] {
    sources::SourceMap map(module->sources, project_, dumps_);
    return rewrite(*module, map, covers);
  });
  try {
    const auto [low, high] = rewritten.module->digest;
    const std::string stem = fmt::format("{}/{:016x}{:016x}", inspection_.coverage_folder, high, low);
    if (covers) audience.coverage = std::make_unique<coverage::ProbeFlags>(stem, rewritten.coverage);
    module = rewritten.module;
  } catch (const std::system_error& error) {
    // A process may outlive the command.
    print_message(fmt::format("warning: a program is left out of the coverage: {}", error.what()));
  }
  return jit::load(device, std::move(module), cache, std::move(audience));
}

}  // namespace refcl::compiler
