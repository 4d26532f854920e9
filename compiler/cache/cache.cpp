// The frame around an entry, and the identity of this build.
#include "compiler/cache/cache.hpp"

#include <elf.h>

#include <span>

// The linker puts this at the start of the library or program that the code is in.
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;  // NOLINT(bugprone-reserved-identifier)

namespace refcl::compiler::cache {
namespace {

std::size_t round_up(std::size_t size, std::size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

// The linker's hash of all its output: refcl's passes, the built-in library, Clang and LLVM. Empty if there is none.
std::string_view find_build_id() {
  const auto* image = reinterpret_cast<const char*>(&__ehdr_start);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(image + __ehdr_start.e_phoff), __ehdr_start.e_phnum);
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const char* notes = image + (segment.p_vaddr - first->p_vaddr);
    for (std::size_t at = 0; at < segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes + at);
      const std::string_view owner = notes + at + sizeof note;
      at = round_up(at + sizeof note + note.n_namesz, segment.p_align);
      if (note.n_type == NT_GNU_BUILD_ID && owner == ELF_NOTE_GNU) return {notes + at, note.n_descsz};
      at = round_up(at + note.n_descsz, segment.p_align);
    }
  }
  return {};
}

}  // namespace

std::string make_entry(const Digest& key, std::string_view contents) {
  std::string entry = encode(key);
  entry.reserve(contents.size() + 2 * sizeof(Digest));
  entry += contents;
  entry += encode(digest_of(entry));
  return entry;
}

std::optional<std::string_view> contents_of_entry(const Digest& key, std::string_view entry) {
  if (entry.size() < 2 * sizeof(Digest) || !entry.starts_with(encode(key))) return std::nullopt;
  const std::string_view checked = entry.substr(0, entry.size() - sizeof(Digest));
  if (!entry.ends_with(encode(digest_of(checked)))) return std::nullopt;
  return checked.substr(sizeof(Digest));
}

Cache::Cache(std::string path) : build_id_(find_build_id()) {
  if (!path.empty() && !build_id_.empty()) folder_.emplace(std::move(path));
}

}  // namespace refcl::compiler::cache
