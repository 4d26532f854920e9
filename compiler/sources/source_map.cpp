#include "compiler/sources/source_map.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

#include <filesystem>

#include "compiler/frontend/dialect.hpp"
#include "compiler/sources/source_lines.hpp"

namespace refcl::compiler::sources {
namespace {

// A directive may give any number, and a dump has an empty line for each one that it skips.
constexpr unsigned kHighestLine = 1'000'000;

std::string checksum_of(llvm::StringRef text) {
  return llvm::toHex(llvm::MD5::hash(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true);
}

std::string key_of_name(llvm::StringRef name) { return '"' + llvm::sys::path::remove_leading_dotslash(name).str(); }

bool may_have_code(llvm::StringRef line) {
  line = line.ltrim();
  return !line.empty() && !line.starts_with("#") && !line.starts_with("//");
}

std::optional<std::string> real_path(llvm::StringRef name) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(name.str(), error);
  return !error && std::filesystem::is_regular_file(path, error) ? std::optional(path.string()) : std::nullopt;
}

}  // namespace

SourceMap::SourceMap(std::span<const SourceFile> sources, const ProjectFiles& project, const DumpFolder& dumps)
    : project_(project), dumps_(dumps) {
  for (const SourceFile& file : sources) {
    Source& source = sources_.emplace_back(Source{.file = file, .lines = lines_of(file.text), .presumed = {}});
    std::string key = checksum_of(file.text);
    llvm::StringRef name;
    unsigned number = 1;
    for (const auto [index, line] : llvm::enumerate(source.lines)) {
      const std::optional<LineDirective> directive = parse_line_directive(line);
      source.presumed.emplace_back(name, directive ? 0 : number);
      if (!directive) {
        lines_.emplace(std::pair(key, number++), Line{&source, index});
        continue;
      }
      number = directive->number;
      if (!directive->file.empty()) key = key_of_name(name = directive->file);
    }
  }
}

std::optional<Place> SourceMap::find(llvm::StringRef name, llvm::StringRef checksum, unsigned number) {
  const auto [first, end] = lines_.equal_range({checksum.empty() ? key_of_name(name) : checksum.str(), number});
  std::optional<Place> found;
  for (const auto& [key, line] : llvm::make_range(first, end)) {
    if (std::next(first) != end && !may_have_code(line.source->lines[line.index])) continue;
    const std::optional<Place> place = place_of(line);
    if (!place || (found && found != place)) return std::nullopt;
    found = place;
  }
  return found;
}

std::optional<Place> SourceMap::place_of(const Line& line) {
  Source& source = *line.source;
  if (!source.pieces) source.pieces = pieces_of(source);
  for (const Piece& piece : *source.pieces) {
    if (line.index < piece.first || line.index >= piece.first + piece.count) continue;
    if (const NamedFile* file = file_at(piece.path))
      return Place{file, static_cast<unsigned>(line.index - piece.first + 1)};
  }
  const auto [name, number] = source.presumed[line.index];
  const auto [entry, is_new] = source.files.try_emplace(name);
  if (is_new) entry->second = name.empty() ? file_for_own_lines(source) : file_for_directive(source, name);
  if (entry->second == nullptr || number > kHighestLine) return std::nullopt;
  return Place{entry->second, name.empty() ? static_cast<unsigned>(line.index + 1) : number};
}

// A binary may hold a header that has changed since, or that another machine had.
std::vector<Piece> SourceMap::pieces_of(const Source& source) const {
  const std::optional<std::string> path = source.file.name != kSourceName ? real_path(source.file.name) : std::nullopt;
  if (path && lines_of(read_file(*path).value_or("")) == source.lines) return {{0, source.lines.size(), *path}};
  return project_.pieces_of(source.lines);
}

const NamedFile* SourceMap::file_for_own_lines(const Source& source) {
  const auto& [name, text] = source.file;
  return file_at(name == kSourceName ? dumps_.write_program(text) : dumps_.write_named(name, text));
}

// Where the program names a file that exists, such as its template, its word is taken.
const NamedFile* SourceMap::file_for_directive(const Source& source, llvm::StringRef name) {
  std::vector<llvm::StringRef> lines;
  for (const auto& [text, presumed] : llvm::zip(source.lines, source.presumed)) {
    const auto& [its_name, number] = presumed;
    if (its_name != name || number == 0 || number > kHighestLine || text.trim().empty()) continue;
    lines.resize(std::max<std::size_t>(lines.size(), number));
    lines[number - 1] = text;
  }
  if (const NamedFile* file = file_at(real_path(name))) return file;
  return file_at(dumps_.write_named(name, llvm::join(lines, "\n") + '\n'));
}

const NamedFile* SourceMap::file_at(const std::optional<std::string>& path) {
  if (!path) return nullptr;
  if (const auto known = std::ranges::find(files_, *path, &NamedFile::path); known != files_.end()) return &*known;
  const std::optional<std::string> text = read_file(*path);
  if (!text) return nullptr;
  NamedFile& file = files_.emplace_back(NamedFile{.path = *path});
  for (const llvm::StringRef line : lines_of(*text)) (file.text += parse_line_directive(line) ? "" : line) += '\n';
  file.checksum = checksum_of(file.text);
  file.lines = lines_of(file.text);
  return &file;
}

}  // namespace refcl::compiler::sources
