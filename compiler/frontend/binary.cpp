// A header, tagged sections and a checksum. The meaning of what is written here must never change: applications keep
// binaries across releases. New data gets a new tag, which older readers skip.
#include "compiler/frontend/binary.hpp"

#include <fmt/core.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <cstdint>
#include <stdexcept>

namespace refcl::compiler {
namespace {

constexpr std::string_view kMagic = "refclbin";
constexpr std::uint32_t kVersion = 1;
constexpr std::array kKinds = {Module::Kind::object, Module::Kind::library, Module::Kind::executable};

constexpr std::size_t kTagSize = 4;
constexpr std::string_view kOptionsTag = "OPTS";
constexpr std::string_view kFileTag = "FILE";
constexpr std::string_view kBitcodeTag = "CODE";

std::uint64_t checksum(std::string_view bytes) { return llvm::xxh3_64bits(llvm::StringRef(bytes)); }

template <class Integer>
void put(std::string& bytes, Integer value) {
  bytes.resize(bytes.size() + sizeof value);
  llvm::support::endian::write(&bytes[bytes.size() - sizeof value], value, llvm::endianness::little);
}

void put_section(std::string& bytes, std::string_view tag, std::string_view contents) {
  bytes += tag;
  put<std::uint64_t>(bytes, contents.size());
  bytes += contents;
}

std::string_view take(std::string_view& bytes, std::uint64_t size) {
  if (size > bytes.size()) throw std::runtime_error("the binary is cut short");
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

template <class Integer>
Integer take(std::string_view& bytes) {
  return llvm::support::endian::read<Integer>(take(bytes, sizeof(Integer)).data(), llvm::endianness::little);
}

// What follows the version, less the checksum.
std::string_view checked_body(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw std::runtime_error("the binary is not one of refcl's");
  std::string_view rest = bytes.substr(kMagic.size());
  if (const auto version = take<std::uint32_t>(rest); version != kVersion)
    throw std::runtime_error(fmt::format("the binary has format {}, and this refcl reads {}", version, kVersion));
  const std::string_view body = take(rest, rest.size() - sizeof(std::uint64_t));
  if (take<std::uint64_t>(rest) != checksum(bytes.substr(0, bytes.size() - sizeof(std::uint64_t))))
    throw std::runtime_error("the binary is damaged or cut short: its checksum is wrong");
  return body;
}

}  // namespace

std::string write_binary(const Module& module) {
  std::string bytes(kMagic);
  put(bytes, kVersion);
  put(bytes, static_cast<std::uint32_t>(std::ranges::find(kKinds, module.kind) - kKinds.begin()));
  put_section(bytes, kOptionsTag, module.options);
  for (const SourceFile& file : module.sources) put_section(bytes, kFileTag, file.name + '\0' + file.text);
  put_section(bytes, kBitcodeTag, module.bitcode);
  put(bytes, checksum(bytes));
  return bytes;
}

Module read_binary(std::string_view bytes) {
  std::string_view body = checked_body(bytes);
  const auto kind = take<std::uint32_t>(body);
  if (kind >= kKinds.size()) throw std::runtime_error("the binary is of an unknown kind");

  Module module{.kind = kKinds[kind]};
  while (!body.empty()) {
    const std::string_view tag = take(body, kTagSize);
    const auto size = take<std::uint64_t>(body);
    const llvm::StringRef contents = take(body, size);
    if (tag == kOptionsTag) {
      module.options = contents;
    } else if (tag == kFileTag) {
      const auto [name, text] = contents.split('\0');
      module.sources.push_back({name.str(), text.str()});
    } else if (tag == kBitcodeTag) {
      module.bitcode = contents;
    }
  }
  return module;
}

}  // namespace refcl::compiler
