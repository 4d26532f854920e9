// The outer layer of the file, which the writer and the reader share: a header, and then frames.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace refcl::trace {

inline constexpr std::string_view kMagic = "refcl trace\n";
inline constexpr std::uint32_t kVersion = 1;
inline constexpr std::size_t kFileHeaderSize = kMagic.size() + sizeof kVersion;

// No frame holds more. A larger Content is a list of its chunks' positions, which is itself stored as a Content.
inline constexpr std::size_t kChunkSize = std::size_t{64} << 10;

constexpr std::uint64_t chunks_in(std::uint64_t size) { return size / kChunkSize + (size % kChunkSize != 0 ? 1 : 0); }

inline std::span<char> chunk_in(std::span<char> bytes, std::size_t index) {
  return bytes.subspan(index * kChunkSize, std::min(kChunkSize, bytes.size() - index * kChunkSize));
}

enum class FrameKind : std::uint32_t { none, chunk, process, start, finish, release, refusal, opening, closing };

struct FrameHeader {
  std::uint64_t payload_checksum;
  FrameKind kind;
  std::uint32_t stored_size;  // less than `size` if the payload is compressed
  std::uint32_t size;
  std::uint32_t checksum;  // of the fields above, so that a damaged size does not pass for a file that was cut short

  std::uint32_t right_checksum() const { return XXH32(this, offsetof(FrameHeader, checksum), 0); }
};
static_assert(sizeof(FrameHeader) == 24);

}  // namespace refcl::trace
