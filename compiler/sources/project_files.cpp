#include "compiler/sources/project_files.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <array>
#include <deque>
#include <fstream>
#include <map>
#include <set>

#include "compiler/sources/dump_folder.hpp"
#include "compiler/sources/source_lines.hpp"

namespace refcl::compiler::sources {
namespace {

namespace fs = std::filesystem;

using Rank = ProjectFiles::Rank;
using Paths = std::map<fs::path, Rank>;

// A process may be started in a home folder, or in the root.
constexpr std::size_t kMostEntriesInSearch = 50'000;
constexpr std::uintmax_t kLargestFile = std::uintmax_t{4} << 20;

bool has_opencl_extension(const fs::path& file) {
  constexpr std::array<std::string_view, 6> kExtensions = {".cl", ".clc", ".clh", ".ocl", ".opencl", ".kernel"};
  return llvm::is_contained(kExtensions, file.extension().string());
}

// The nearest files come first. Links to folders are not followed.
void search(const fs::path& root, std::set<fs::path>& searched, Paths& found) {
  std::deque<std::pair<fs::path, Rank>> pending = {{root, Rank::ordinary}};
  for (std::size_t entries = 0; !pending.empty() && entries < kMostEntriesInSearch; pending.pop_front()) {
    auto [folder, rank] = pending.front();
    if (folder == "/proc" || folder == "/sys" || folder == "/dev" || !searched.insert(folder).second) continue;
    std::error_code ignored;
    if (fs::exists(folder / "CMakeCache.txt", ignored)) rank = Rank::in_build_folder;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
      ++entries;
      if (entry->path().filename().string().starts_with('.')) continue;
      if (has_opencl_extension(*entry) && !DumpFolder::is_dump(*entry)) {
        found.emplace(fs::canonical(*entry, ignored), rank);
      } else if (!entry->is_symlink(ignored) && entry->is_directory(ignored)) {
        pending.emplace_back(*entry, rank);
      }
    }
  }
}

Paths find_paths(const fs::path& project) {
  std::error_code ignored;
  std::vector<fs::path> roots = {fs::canonical(project, ignored), fs::current_path(ignored)};
  Paths found;
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) {
    const fs::path file = fs::canonical(word.substr(word.find('=') + 1), ignored);
    if (!fs::is_regular_file(file, ignored)) continue;
    found.emplace(file, Rank::on_command_line);
    roots.push_back(file.parent_path());
  }
  roots.push_back(fs::read_symlink("/proc/self/exe", ignored).parent_path());
  std::set<fs::path> searched;
  for (const fs::path& root : roots) {
    if (!root.empty()) search(root, searched, found);
  }
  return found;
}

std::vector<std::uint64_t> hashes_of(llvm::ArrayRef<llvm::StringRef> lines) {
  std::vector<std::uint64_t> hashes;
  for (const llvm::StringRef line : lines) hashes.push_back(llvm::xxh3_64bits(line));
  return hashes;
}

std::vector<ProjectFiles::File> list_files(const fs::path& project) {
  std::vector<ProjectFiles::File> files;
  for (const auto& [path, rank] : find_paths(project)) {
    if (std::error_code ignored; fs::file_size(path, ignored) > kLargestFile) continue;
    std::vector<std::uint64_t> lines = hashes_of(lines_of(read_file(path).value_or("")));
    if (!lines.empty()) files.push_back({path, rank, std::move(lines)});
  }
  // Files of one text become neighbours, with the best rank first.
  std::ranges::sort(files, [](const auto& a, const auto& b) {
    if (a.lines.size() != b.lines.size()) return a.lines.size() > b.lines.size();
    return std::tie(a.lines, a.rank) < std::tie(b.lines, b.rank);
  });
  return files;
}

}  // namespace

std::vector<Piece> ProjectFiles::pieces_of(llvm::ArrayRef<llvm::StringRef> lines) const {
  std::call_once(once_, [&] { files_ = list_files(folder_); });
  std::vector<std::uint64_t> unclaimed = hashes_of(lines);
  std::vector<Piece> pieces;
  for (auto file = files_.begin(); file != files_.end(); ++file) {
    const auto next = std::next(file);
    const bool has_twin = next != files_.end() && next->lines == file->lines && next->rank == file->rank;
    while (const auto match = std::ranges::search(unclaimed, file->lines)) {
      const Piece piece{static_cast<std::size_t>(match.begin() - unclaimed.begin()), match.size(), file->path};
      std::ranges::fill(match, ~file->lines.front());
      // The file may have changed since it was listed.
      if (!has_twin && lines.slice(piece.first, piece.count).equals(lines_of(read_file(file->path).value_or(""))))
        pieces.push_back(piece);
    }
  }
  return pieces;
}

}  // namespace refcl::compiler::sources
