// The structures of model.hpp as bytes, and back.
//
// A number is in LEB128. A string or a list has its length first. So has a structure, in bytes, which lets a reader
// skip fields that a later release has added.
#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "oracle/trace/error.hpp"
#include "oracle/trace/model.hpp"

namespace refcl::trace {

template <class T>
concept Structure = requires(T value) { value.fields(); };

template <class T>
concept Number = std::is_unsigned_v<T> || std::is_enum_v<T>;

class Encoder {
 public:
  std::string bytes;

  void put(Number auto value) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
    bytes += static_cast<char>(rest);
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  void put(const Sizes& sizes) {
    for (const std::uint64_t size : sizes) put(size);
  }
  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& element : list) put(element);
  }
  void put(const Structure auto& structure) {
    Encoder inner;
    std::apply([&](const auto&... fields) { (inner.put(fields), ...); }, structure.fields());
    put(inner.bytes);
  }
};

// Throws Damage. What it allocates is in proportion to the bytes that it was given.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <Number T>
  void get(T& value) {
    const std::uint64_t number = next_number();
    constexpr std::uint64_t kMostForEnum = 255;
    if (number > (std::is_enum_v<T> ? kMostForEnum : static_cast<std::uint64_t>(std::numeric_limits<T>::max())))
      throw Damage("a number is out of range");
    value = static_cast<T>(number);
  }
  void get(std::string& text) { text = take(next_number()); }
  void get(Sizes& sizes) {
    for (std::uint64_t& size : sizes) get(size);
  }
  template <class T>
  void get(std::vector<T>& list) {
    for (std::uint64_t count = next_number(); count != 0; --count) get(list.emplace_back());
  }
  void get(Structure auto& structure) {
    Decoder inner(take(next_number()));
    std::apply([&](auto&... fields) { (inner.get(fields), ...); }, structure.fields());
  }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Damage("a record ends too early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t next_number() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1).front());
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
    throw Damage("a number has no end");
  }

  std::string_view rest_;
};

std::string encode(const Structure auto& structure) {
  Encoder encoder;
  encoder.put(structure);
  return std::move(encoder.bytes);
}

template <Structure T>
T decode(std::string_view bytes) {
  T structure;
  Decoder(bytes).get(structure);
  return structure;
}

}  // namespace refcl::trace
