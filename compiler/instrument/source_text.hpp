// From a place in the line tables to the text that is there.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include "compiler/abi/check_tables.hpp"
#include "compiler/module.hpp"

namespace llvm {
class DIFile;
}

namespace refcl::compiler::instrument {

class SourceText {
 public:
  explicit SourceText(const std::vector<SourceFile>& sources) : sources_(sources) {}

  // Its text is empty if no source has that line.
  abi::check::SourceLine describe(const llvm::DIFile& file, unsigned number);

 private:
  llvm::StringRef line(const llvm::DIFile& file, unsigned number);

  const std::vector<SourceFile>& sources_;
  llvm::DenseMap<const llvm::DIFile*, llvm::DenseMap<std::uint64_t, llvm::StringRef>> lines_;
};

}  // namespace refcl::compiler::instrument
