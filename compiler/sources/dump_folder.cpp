#include "compiler/sources/dump_folder.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include <fstream>

#include "compiler/sources/source_lines.hpp"
#include "support/log.hpp"

namespace refcl::compiler::sources {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHashDigits = 12;

// PyOpenCL ends each source with a line of random digits, which would give it a new name in every run.
llvm::StringRef without_random_line(llvm::StringRef text) {
  const std::size_t start = text.rfind("\n\n__constant int pyopencl_defeat_cache_");
  const bool is_last = start != llvm::StringRef::npos && !text.substr(start).trim().contains('\n');
  return is_last ? text.take_front(start) : text;
}

std::string hash_of(llvm::StringRef text) {
  return fmt::format("{:016x}", llvm::xxh3_64bits(llvm::join(lines_of(text), "\n"))).substr(0, kHashDigits);
}

bool is_hash(llvm::StringRef text) { return text.size() == kHashDigits && llvm::all_of(text, llvm::isHexDigit); }

// The word after the first `kernel ... void`. It is only a label, so a guess will do where macros hide the truth.
llvm::StringRef first_kernel(llvm::StringRef text) {
  constexpr std::size_t kLongest = 100;
  const auto is_in_word = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  bool is_after_kernel = false;
  bool is_after_void = false;
  int depth = 0;  // of parentheses, which attributes have
  while (!text.empty()) {
    const llvm::StringRef word = text.take_while(is_in_word);
    if (text.starts_with("//") || text.starts_with("/*")) {
      text = text.split(text[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    depth += static_cast<int>(text[0] == '(') - static_cast<int>(text[0] == ')');
    text = text.drop_front(std::max<std::size_t>(word.size(), 1));
    if (word.empty() || depth != 0 || word == "__attribute__") continue;
    if (is_after_void) return word.take_front(kLongest);
    is_after_void = is_after_kernel && word == "void";
    is_after_kernel = word == "kernel" || word == "__kernel" || word == "KERNEL";
  }
  return "source";
}

}  // namespace

std::optional<std::string> DumpFolder::write_program(std::string_view text) const {
  const llvm::StringRef lasting = without_random_line(text);
  return write(path_ / fmt::format("{}-{}.cl", first_kernel(lasting).str(), hash_of(lasting)), lasting);
}

std::optional<std::string> DumpFolder::write_named(std::string_view name, std::string_view text) const {
  const fs::path file = fs::path(name).filename();
  return write(path_ / hash_of(text) / (file.empty() || file == "." || file == ".." ? "source.cl" : file), text);
}

void DumpFolder::add_options(const std::string& program_path, std::string_view options) const {
  const fs::path file = fs::path(program_path).replace_extension(".options");
  const std::string line = std::string(options) + '\n';
  if (!llvm::StringRef('\n' + read_file(file).value_or("")).contains('\n' + line))
    std::ofstream(file, std::ios::app) << line;
}

bool DumpFolder::is_dump(const fs::path& file) {
  return is_hash(llvm::StringRef(file.stem().string()).rsplit('-').second) ||
         is_hash(file.parent_path().filename().string());
}

// Through a temporary file, so that no other process reads half of it.
std::optional<std::string> DumpFolder::write(const fs::path& file, std::string_view text) const {
  if (const std::optional<std::string> old = read_file(file); old && lines_of(*old) == lines_of(text)) return file;
  const fs::path temporary = fmt::format("{}.{}.tmp", file.string(), gettid());
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (!error && !(std::ofstream(temporary, std::ios::binary) << text << std::flush))
    error.assign(errno, std::generic_category());
  if (!error) fs::rename(temporary, file, error);
  if (!error) return file;
  if (!has_warned_.exchange(true))
    print_message(fmt::format("warning: cannot write the source '{}': {}", file.string(), error.message()));
  fs::remove(temporary, error);
  return std::nullopt;
}

}  // namespace refcl::compiler::sources
