#include "oracle/judge/mirror.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "oracle/replay/command_replay.hpp"
#include "oracle/trace/frame.hpp"

namespace refcl::oracle {

using trace::kChunkSize;

Mirror::Mirror(std::span<char> bytes) : bytes_(bytes), held_(trace::chunks_in(bytes.size())) {}

void Mirror::load(const trace::Reader& reader, const trace::Content& content) {
  const std::vector<std::uint64_t> wanted = reader.chunks_of(content);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (std::exchange(held_[index], 0) != wanted[index])
      reader.load_chunk(wanted[index], trace::chunk_in(bytes_, index));
    held_[index] = wanted[index];
  }
}

Runs Mirror::note_changes(const Runs& bytes) {
  Runs chunks;
  for (const auto [begin, end] : bytes.runs()) {
    std::fill_n(&held_[begin / kChunkSize], trace::chunks_in(end) - begin / kChunkSize, 0);
    chunks.append(begin / kChunkSize * kChunkSize, std::min(trace::chunks_in(end) * kChunkSize, bytes_.size()));
  }
  return chunks;
}

Runs Mirror::differences_from(const trace::Reader& reader, const trace::Content& content) {
  const std::vector<std::uint64_t> wanted = reader.chunks_of(content);
  Runs differing;
  std::string recorded;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (held_[index] == wanted[index]) continue;
    const std::span<char> own = trace::chunk_in(bytes_, index);
    recorded.resize(own.size());
    reader.load_chunk(wanted[index], recorded);
    if (std::memcmp(own.data(), recorded.data(), own.size()) == 0) {
      held_[index] = wanted[index];
    } else {
      differing.append(index * kChunkSize, index * kChunkSize + own.size());
    }
  }
  return differing;
}

SharedMirror::SharedMirror(std::uint64_t size)
    : size_(size), file_(fdopen(memfd_create("refcl-block", MFD_CLOEXEC), "r+"), std::fclose) {
  if (!file_ || ftruncate(fileno(file_.get()), static_cast<off_t>(size)) != 0)
    throw trace::Obstacle(std::strerror(errno));
  pages_ = map(MAP_SHARED);
  mirror_ = Mirror({pages_.get(), size});
}

std::shared_ptr<char> SharedMirror::map(int flags) const {
  void* pages = mmap(nullptr, size_, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, fileno(file_.get()), 0);
  if (pages == MAP_FAILED) throw trace::Obstacle(std::strerror(errno));
  return {static_cast<char*>(pages), [size = size_](char* start) { munmap(start, size); }};
}

Owned<cl_mem> SharedMirror::copy(cl_context context, const trace::Block& block) const {
  const auto both = std::make_shared<std::pair<std::shared_ptr<char>, Owned<cl_mem>>>(map(MAP_PRIVATE), nullptr);
  both->second = make_memory(context, block, CL_MEM_USE_HOST_PTR, both->first.get());
  return {both, both->second.get()};
}

}  // namespace refcl::oracle
