// Records each look-up of a file and its result. A record is checked by repeating the look-ups.
#include "compiler/frontend/machine_files.hpp"

#include <llvm/Support/MemoryBuffer.h>

namespace refcl::compiler {
namespace {

// Clang gets the very bytes that the record has the digest of, whatever happens to the file meanwhile.
class ReadFile final : public llvm::vfs::File {
 public:
  ReadFile(llvm::vfs::Status status, std::unique_ptr<llvm::MemoryBuffer> text)
      : status_(std::move(status)), text_(std::move(text)) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  std::error_code close() override { return {}; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t, bool,
                                                               bool) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_->getBuffer(), name);
  }

 private:
  llvm::vfs::Status status_;
  std::unique_ptr<llvm::MemoryBuffer> text_;
};

}  // namespace

MachineFiles::MachineFiles(Dependencies& record) : ProxyFileSystem(llvm::vfs::getRealFileSystem()), record_(record) {}

llvm::ErrorOr<llvm::vfs::Status> MachineFiles::status(const llvm::Twine& path) {
  llvm::ErrorOr<llvm::vfs::Status> found = ProxyFileSystem::status(path);
  FileDependency& dependency =
      record_.files.emplace_back(FileDependency{.path = path.str(), .error = found.getError().value()});
  if (found) {
    dependency.type = static_cast<int>(found->getType());
    dependency.size = found->isRegularFile() ? found->getSize() : 0;
    dependency.identity = identities_.try_emplace(found->getUniqueID(), identities_.size()).first->second;
  }
  return found;
}

bool MachineFiles::exists(const llvm::Twine& path) { return static_cast<bool>(status(path)); }

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> MachineFiles::openFileForRead(const llvm::Twine& path) {
  const llvm::ErrorOr<llvm::vfs::Status> found = status(path);
  FileDependency& dependency = record_.files.back();
  dependency.is_opened = true;
  if (!found) return found.getError();
  auto text = read(*found);
  dependency.error = text.getError().value();
  if (!text) return text.getError();
  dependency.contents = cache::digest_of((*text)->getBuffer());
  return std::make_unique<ReadFile>(*found, std::move(*text));
}

// As volatile, which keeps LLVM from mapping it: a mapped file that someone shortens raises SIGBUS.
llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> MachineFiles::read(const llvm::vfs::Status& file) {
  if (file.isDirectory()) return std::make_error_code(std::errc::is_a_directory);
  if (!file.isRegularFile()) return std::make_error_code(std::errc::not_supported);
  if (file.getSize() > kMaxSourceSize) return std::make_error_code(std::errc::file_too_large);
  return getUnderlyingFS().getBufferForFile(file.getName(), static_cast<std::int64_t>(file.getSize()),
                                            /*RequiresNullTerminator=*/true, /*IsVolatile=*/true);
}

llvm::vfs::directory_iterator MachineFiles::dir_begin(const llvm::Twine& folder, std::error_code& error) {
  record_.is_complete = false;
  return ProxyFileSystem::dir_begin(folder, error);
}

std::error_code MachineFiles::getRealPath(const llvm::Twine& path, llvm::SmallVectorImpl<char>& result) {
  record_.is_complete = false;
  return ProxyFileSystem::getRealPath(path, result);
}

bool are_unchanged(const Dependencies& dependencies) {
  Dependencies now;
  MachineFiles files(now);
  return dependencies.is_complete && llvm::all_of(dependencies.files, [&](const FileDependency& dependency) {
           if (dependency.is_opened) {
             files.openFileForRead(dependency.path);
           } else {
             files.status(dependency.path);
           }
           return now.files.back() == dependency;
         });
}

}  // namespace refcl::compiler
