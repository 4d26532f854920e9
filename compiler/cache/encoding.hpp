// Plain data as bytes, for the build that wrote them to read again.
//
// A struct's fields are found by the language, not from a list. So a field that is added later is in every key and
// every entry at once, and one that has no encoding, such as a pointer, does not compile.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

namespace refcl::compiler::cache {
namespace encoding {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
template <class Struct, class Visit>
auto with_fields(Struct& value, Visit visit) {
  static_assert(std::is_aggregate_v<Struct>, "only plain data has an encoding");
  auto& [... fields] = value;
  return visit(fields...);
}
#pragma clang diagnostic pop

// Whatever varies in length starts with that length, so two values of a type never have the same bytes.
template <class T>
void put(std::string& bytes, const T& value) {
  if constexpr (Scalar<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Optional<T>) {
    put(bytes, value.has_value());
    if (value) put(bytes, *value);
  } else if constexpr (std::ranges::sized_range<T>) {
    put<std::uint64_t>(bytes, std::ranges::size(value));
    if constexpr (std::same_as<std::ranges::range_value_t<T>, char>) {
      bytes.append(std::ranges::data(value), std::ranges::size(value));
    } else {
      for (const auto& element : value) put(bytes, element);
    }
  } else {
    with_fields(value, [&](const auto&... fields) { (put(bytes, fields), ...); });
  }
}

template <class T>
bool take(std::string_view& bytes, T& value);

template <class Range>
bool take_elements(std::string_view& bytes, std::uint64_t count, Range& range) {
  if constexpr (std::same_as<Range, std::string>) {
    range = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return true;
  } else if constexpr (requires { range.clear(); }) {
    for (range.clear(); range.size() < count;) {
      typename Range::value_type element{};
      if (!take(bytes, element)) return false;
      range.push_back(std::move(element));
    }
    return true;
  } else {
    return count == std::size(range) && std::ranges::all_of(range, [&](auto& each) { return take(bytes, each); });
  }
}

template <class T>
bool take(std::string_view& bytes, T& value) {
  if constexpr (std::same_as<T, bool>) {
    std::uint8_t byte = 0;
    const bool is_taken = take(bytes, byte);
    value = byte == 1;
    return is_taken && byte <= 1;
  } else if constexpr (Scalar<T>) {
    if (bytes.size() < sizeof value) return false;
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    bytes.remove_prefix(sizeof value);
    return true;
  } else if constexpr (Optional<T>) {
    bool has_value = false;
    value.reset();
    return take(bytes, has_value) && (!has_value || take(bytes, value.emplace()));
  } else if constexpr (std::ranges::sized_range<T>) {
    std::uint64_t count = 0;
    return take(bytes, count) && count <= bytes.size() && take_elements(bytes, count, value);
  } else {
    return with_fields(value, [&](auto&... fields) { return (take(bytes, fields) && ...); });
  }
}

}  // namespace encoding

template <class... Values>
std::string encode(const Values&... values) {
  std::string bytes;
  (encoding::put(bytes, values), ...);
  return bytes;
}

// Safe on any bytes, in time and memory that are in proportion to them. After a failure the values hold anything.
template <class... Values>
[[nodiscard]] bool decode(std::string_view bytes, Values&... values) {
  return (encoding::take(bytes, values) && ...) && bytes.empty();
}

}  // namespace refcl::compiler::cache
