// Does what an Inspection asks for, as programs are built and loaded. Program binaries never show it.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/cache/cache.hpp"
#include "compiler/executable.hpp"
#include "compiler/inspection.hpp"
#include "compiler/module.hpp"
#include "compiler/sources/dump_folder.hpp"
#include "compiler/sources/project_files.hpp"

namespace refcl::compiler {

// Thread-safe.
class Inspector {
 public:
  explicit Inspector(Inspection inspection);

  // Before a build, which may fail.
  void dump(std::string_view source, std::string_view options) const;

  // As jit::load.
  std::unique_ptr<Executable> load(const Device& device, std::shared_ptr<const Module> module,
                                   const cache::Cache& cache) const;

 private:
  bool names_sources(const Device& device, const Module& module) const;

  const Inspection inspection_;
  const sources::ProjectFiles project_;
  const std::filesystem::path source_folder_;
  const sources::DumpFolder dumps_;
};

}  // namespace refcl::compiler
