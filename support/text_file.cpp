#include "support/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace refcl {
namespace {

std::string read_bytes(const std::string& path, std::size_t most_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes;
  char block[4096];
  while (file && bytes.size() <= most_bytes && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(block, std::fread(block, 1, sizeof block, file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw std::runtime_error(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  }
  if (bytes.size() > most_bytes)
    throw std::runtime_error(fmt::format("'{}' is larger than {} bytes", path, most_bytes));
  return bytes;
}

// How many of the first bytes are UTF-8. Text has no zero byte, as UTF-16 has in each ASCII character.
std::size_t valid_length(std::string bytes) {
  bytes.resize(std::strlen(bytes.c_str()));
  std::string copy = bytes;
  char* in = bytes.data();
  char* out = copy.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = copy.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-8");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return bytes.size() - in_left;
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t most_bytes) {
  const std::string bytes = read_bytes(path, most_bytes);
  if (const std::size_t valid = valid_length(bytes); valid != bytes.size()) {
    throw std::runtime_error(
        fmt::format("line {} of '{}' is not UTF-8, but perhaps UTF-16 or Latin-1; save it as UTF-8",
                    std::ranges::count(bytes.substr(0, valid), '\n') + 1, path));
  }
  std::string text;
  for (std::size_t i = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r') {
      text += bytes[i];
    } else if (bytes[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

}  // namespace refcl
