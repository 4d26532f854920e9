// Finds the files that a source was read from. OpenCL passes only strings, so a file is known by its text: all of its
// lines must be in the source, together and in order.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

namespace refcl::compiler::sources {

// Lines of a source that are the whole text of a file.
struct Piece {
  std::size_t first;  // from 0
  std::size_t count;
  std::string path;  // absolute
};

// Thread-safe. It lists the files once, when it is first asked.
class ProjectFiles {
 public:
  // It also looks in the working folder, and beside the executable and the files that the command line names.
  explicit ProjectFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // No two overlap. Lines that several files could have supplied are in none.
  std::vector<Piece> pieces_of(llvm::ArrayRef<llvm::StringRef> lines) const;

  // Which of several files with one text is taken.
  enum class Rank { on_command_line, ordinary, in_build_folder };

  struct File {
    std::string path;
    Rank rank;
    std::vector<std::uint64_t> lines;  // their hashes
  };

 private:
  const std::filesystem::path folder_;
  mutable std::once_flag once_;
  mutable std::vector<File> files_;  // the longest first
};

}  // namespace refcl::compiler::sources
