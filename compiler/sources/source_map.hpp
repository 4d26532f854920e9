// Gives each line of a program one place in a file that can be opened, for findings, the debugger and coverage alike.
//
// That is the file which it was included from or read from, or else one in the dump folder.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/module.hpp"
#include "compiler/sources/dump_folder.hpp"
#include "compiler/sources/project_files.hpp"

namespace refcl::compiler::sources {

struct NamedFile {
  std::string path;      // absolute
  std::string text;      // without `#line` directives, since places go by the lines as they are
  std::string checksum;  // as line tables have it
  std::vector<llvm::StringRef> lines;
};

struct Place {
  bool operator==(const Place&) const = default;

  const NamedFile* file;
  unsigned line;
};

// Its arguments must outlive it.
class SourceMap {
 public:
  SourceMap(std::span<const SourceFile> sources, const ProjectFiles& project, const DumpFolder& dumps);

  // Takes a line as line tables give it. A file that only a `#line` directive names has no checksum.
  // Writes a dump when one is first needed. None if that fails, or if directives give two lines this number.
  std::optional<Place> find(llvm::StringRef name, llvm::StringRef checksum, unsigned number);

  // All that `find` has returned.
  const std::deque<NamedFile>& files() const { return files_; }

 private:
  struct Source {
    const SourceFile& file;
    std::vector<llvm::StringRef> lines;
    std::vector<std::pair<llvm::StringRef, unsigned>> presumed;  // by line: the name from `#line`, and the number
    std::optional<std::vector<Piece>> pieces = {};
    std::map<llvm::StringRef, const NamedFile*> files = {};  // by that name, for the lines outside the pieces
  };

  struct Line {
    Source* source;
    std::size_t index;
  };

  std::optional<Place> place_of(const Line& line);
  std::vector<Piece> pieces_of(const Source& source) const;
  const NamedFile* file_for_own_lines(const Source& source);
  const NamedFile* file_for_directive(const Source& source, llvm::StringRef name);
  const NamedFile* file_at(const std::optional<std::string>& path);

  const ProjectFiles& project_;
  const DumpFolder& dumps_;
  std::deque<Source> sources_;
  // By the checksum or the name from `#line`, and the number.
  std::multimap<std::pair<std::string, unsigned>, Line> lines_;
  std::deque<NamedFile> files_;
};

}  // namespace refcl::compiler::sources
