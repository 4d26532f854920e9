// Looks for each path in memory first, then on the machine.
#include "compiler/frontend/file_system.hpp"

#include <llvm/Support/MemoryBuffer.h>

#include "compiler/frontend/machine_files.hpp"

namespace refcl::compiler {
namespace {

// Clang skips a byte-order mark at the start only, but applications put their own lines before a file's text.
std::string without_byte_order_marks(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  std::string clean;
  for (std::size_t at = 0; (at = text.find(kMark)) != std::string_view::npos; text.remove_prefix(at + kMark.size())) {
    clean += text.substr(0, at);
    if (!clean.empty() && clean.back() != '\n') clean += kMark;
  }
  return clean += text;
}

// On a last line that has no end, Clang finds each column by scanning back to the line's start. That takes quadratic
// time for a program that is all one line, as is one that an application's macro has turned into a string.
std::string with_last_line_ended(std::string text) {
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace

FileSystem::FileSystem(Dependencies& record) : ProxyFileSystem(llvm::makeIntrusiveRefCnt<MachineFiles>(record)) {
  // Not the real one's name, which may be gone.
  if (const std::error_code error = memory_.setCurrentWorkingDirectory("/<working folder>"))
    throw std::system_error(error);
}

void FileSystem::add(std::string_view name, std::string_view text) {
  const std::string contents = with_last_line_ended(without_byte_order_marks(text));
  memory_.addFile(name, 0, llvm::MemoryBuffer::getMemBufferCopy(contents, name));
}

llvm::ErrorOr<llvm::vfs::Status> FileSystem::status(const llvm::Twine& path) {
  auto in_memory = memory_.status(path);
  if (in_memory && in_memory->isRegularFile()) return in_memory;
  auto on_machine = ProxyFileSystem::status(path);
  return on_machine || !in_memory ? on_machine : in_memory;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> FileSystem::openFileForRead(const llvm::Twine& path) {
  if (auto file = memory_.openFileForRead(path)) return file;
  return ProxyFileSystem::openFileForRead(path);
}

}  // namespace refcl::compiler
