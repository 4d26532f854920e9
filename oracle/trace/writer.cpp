#include "oracle/trace/writer.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <cstring>
#include <system_error>

#include "oracle/trace/frame.hpp"

namespace refcl::trace {
namespace {

// Chunks are remembered in two generations of this many, which is 8 MiB of memory and up to 8 GiB of data.
constexpr std::size_t kGeneration = std::size_t{1} << 16;

constexpr std::uint64_t kPieceSize = 128 * kChunkSize;

// Returns where the bytes end. A file takes less than all only when it has no room for more.
std::uint64_t write_whole(OutputFile& file, std::string_view bytes) {
  const int descriptor = file.descriptor();
  ssize_t written = 0;
  do written = write(descriptor, bytes.data(), bytes.size());
  while (written < 0 && errno == EINTR);
  if (written != std::ssize(bytes)) throw std::system_error(written < 0 ? errno : ENOSPC, std::generic_category());
  return static_cast<std::uint64_t>(lseek(descriptor, 0, SEEK_CUR));
}

}  // namespace

void Writer::create(const std::string& path) {
  Writer writer(path, O_CREAT | O_TRUNC);
  write_whole(writer.file_, std::string(kMagic).append(reinterpret_cast<const char*>(&kVersion), sizeof kVersion));
}

void Writer::open_recording(const std::string& path) { Writer(path, O_APPEND).append(FrameKind::opening, {}); }

void Writer::close_recording(const std::string& path, const Closing& closing) {
  Writer(path, O_APPEND).append(FrameKind::closing, encode(closing));
}

Writer::Writer(const std::string& path, int flags)
    : file_(path, O_WRONLY | flags), compressor_(nullptr, ZSTD_freeCCtx) {
  if (file_.descriptor() < 0) throw std::system_error(errno, std::generic_category());
  compressor_.reset(ZSTD_createCCtx());
  if (!compressor_) throw std::bad_alloc();
}

Writer::Writer(const std::string& path) : Writer(path, O_APPEND) { process_ = append(FrameKind::process, {}); }

Content Writer::store(std::string_view bytes) {
  std::vector<std::uint64_t> positions;
  store_chunks(bytes, positions);
  return store_list(bytes.size(), positions);
}

Content Writer::store(std::uint64_t size, const Fetch& fetch) {
  std::vector<std::uint64_t> positions;
  std::string piece;
  for (std::uint64_t at = 0; at < size; at += kPieceSize) {
    piece.resize(std::min(kPieceSize, size - at));
    fetch(at, piece);
    store_chunks(piece, positions);
  }
  return store_list(size, positions);
}

void Writer::store_chunks(std::string_view bytes, std::vector<std::uint64_t>& positions) {
  for (std::size_t at = 0; at < bytes.size(); at += kChunkSize)
    positions.push_back(store_chunk(bytes.substr(at, kChunkSize)));
}

Content Writer::store_list(std::uint64_t size, const std::vector<std::uint64_t>& positions) {
  if (positions.size() <= 1) return {size, positions.empty() ? 0 : positions.front()};
  const std::string_view list(reinterpret_cast<const char*>(positions.data()), positions.size() * sizeof positions[0]);
  return {size, store(list).position};
}

void Writer::add(Start start) {
  start.process = process_;
  append(FrameKind::start, encode(start));
}

void Writer::add(Finish finish) {
  finish.process = process_;
  append(FrameKind::finish, encode(finish));
}

void Writer::add(Release release) {
  release.process = process_;
  append(FrameKind::release, encode(release));
}

void Writer::add(const Refusal& refusal) { append(FrameKind::refusal, encode(refusal)); }

std::uint64_t Writer::store_chunk(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  const std::pair key(hash.high64, hash.low64);
  const std::scoped_lock lock(mutex_);
  if (const auto known = chunks_.find(key); known != chunks_.end()) return known->second;
  const auto older = older_chunks_.find(key);
  const std::uint64_t position = older != older_chunks_.end() ? older->second : append(FrameKind::chunk, bytes);
  if (chunks_.size() == kGeneration) older_chunks_ = std::exchange(chunks_, {});
  return chunks_[key] = position;
}

std::uint64_t Writer::append(FrameKind kind, std::string_view payload) {
  const std::scoped_lock lock(mutex_);
  frame_.resize(sizeof(FrameHeader) + payload.size());
  char* const stored = frame_.data() + sizeof(FrameHeader);
  std::size_t size = ZSTD_compressCCtx(compressor_.get(), stored, payload.size(), payload.data(), payload.size(), 1);
  if (ZSTD_isError(size) != 0 || size >= payload.size()) size = payload.copy(stored, payload.size());

  FrameHeader header = {XXH3_64bits(stored, size), kind, static_cast<std::uint32_t>(size),
                        static_cast<std::uint32_t>(payload.size()), 0};
  header.checksum = header.right_checksum();
  std::memcpy(frame_.data(), &header, sizeof header);
  frame_.resize(sizeof header + size);
  return write_whole(file_, frame_) - frame_.size();
}

}  // namespace refcl::trace
