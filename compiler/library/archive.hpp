// The built-in library's container: small bitcode modules behind a sorted index of the symbols that they define.
// It is read in place, so opening it costs nothing. Only the build that wrote an archive reads it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace refcl::compiler {

class Archive {
 public:
  // The bitcode that defines each symbol. Symbols of one module share one view.
  using Contents = std::map<std::string, std::string_view, std::less<>>;

  static std::string write(const Contents& contents);

  // The bytes must be 4-aligned, and outlive the archive.
  explicit Archive(std::string_view bytes);

  std::optional<std::string_view> find(std::string_view symbol) const;
  Contents contents() const;

 private:
  struct Extent {
    std::uint32_t offset;
    std::uint32_t size;
  };
  struct Entry {
    Extent symbol;
    Extent bitcode;
  };

  std::string_view at(Extent extent) const { return bytes_.substr(extent.offset, extent.size); }

  std::string_view bytes_;
  std::span<const Entry> index_;
};

}  // namespace refcl::compiler
