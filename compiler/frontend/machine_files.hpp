// The machine's files, with a record of all that is learnt about them.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

#include "compiler/frontend/dependencies.hpp"

namespace refcl::compiler {

// Of a program's source, and of each file that it includes.
inline constexpr std::uint64_t kMaxSourceSize = std::uint64_t{256} << 20;

// It opens only regular files: reading a device or a FIFO may never end.
class MachineFiles final : public llvm::vfs::ProxyFileSystem {
 public:
  explicit MachineFiles(Dependencies& record);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  bool exists(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

  // Compiling OpenCL C should need neither of these. They are not recorded, so they make the record incomplete.
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& folder, std::error_code& error) override;
  std::error_code getRealPath(const llvm::Twine& path, llvm::SmallVectorImpl<char>& result) override;

 private:
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> read(const llvm::vfs::Status& file);

  Dependencies& record_;
  std::map<llvm::sys::fs::UniqueID, std::uint64_t> identities_;  // numbered as they are first seen
};

}  // namespace refcl::compiler
