// The files that a compilation can see.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <string_view>

#include "compiler/frontend/dependencies.hpp"

namespace refcl::compiler {

// Files in memory, laid over the machine's.
class FileSystem final : public llvm::vfs::ProxyFileSystem {
 public:
  explicit FileSystem(Dependencies& record);

  // A relative name is in the working folder. The first file of a name is the one that counts.
  void add(std::string_view name, std::string_view text);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

 private:
  llvm::vfs::InMemoryFileSystem memory_;
};

}  // namespace refcl::compiler
