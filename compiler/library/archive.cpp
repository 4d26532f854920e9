// The layout of an archive: the number of entries, the entries, the names, then the modules.
#include "compiler/library/archive.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace refcl::compiler {

std::string Archive::write(const Contents& contents) {
  const auto count = static_cast<std::uint32_t>(contents.size());
  std::string bytes(sizeof count + count * sizeof(Entry), '\0');
  const auto append = [&](std::string_view data) {
    const Extent extent{static_cast<std::uint32_t>(bytes.size()), static_cast<std::uint32_t>(data.size())};
    bytes += data;
    return extent;
  };

  std::vector<Entry> index;
  index.reserve(count);
  for (const auto& [symbol, bitcode] : contents) index.push_back({.symbol = append(symbol)});

  std::map<const char*, Extent> written;
  auto entry = index.begin();
  for (const auto& [symbol, bitcode] : contents) {
    const auto [module, is_new] = written.try_emplace(bitcode.data());
    if (is_new) module->second = append(bitcode);
    entry++->bitcode = module->second;
  }

  std::memcpy(bytes.data(), &count, sizeof count);
  std::ranges::copy(std::as_bytes(std::span(index)), reinterpret_cast<std::byte*>(bytes.data() + sizeof count));
  return bytes;
}

Archive::Archive(std::string_view bytes) : bytes_(bytes) {
  std::uint32_t count = 0;
  std::memcpy(&count, bytes.data(), sizeof count);
  index_ = {reinterpret_cast<const Entry*>(bytes.data() + sizeof count), count};
}

std::optional<std::string_view> Archive::find(std::string_view symbol) const {
  const auto entry = std::ranges::lower_bound(index_, symbol, {}, [&](const Entry& each) { return at(each.symbol); });
  if (entry == index_.end() || at(entry->symbol) != symbol) return std::nullopt;
  return at(entry->bitcode);
}

Archive::Contents Archive::contents() const {
  Contents contents;
  for (const Entry& entry : index_) contents.emplace(at(entry.symbol), at(entry.bitcode));
  return contents;
}

}  // namespace refcl::compiler
