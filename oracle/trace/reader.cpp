#include "oracle/trace/reader.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "oracle/trace/frame.hpp"
#include "oracle/trace/validate.hpp"
#include "support/host.hpp"

namespace refcl::trace {
namespace {

constexpr std::uint64_t kMaxRecordSize = std::uint64_t{16} << 20;
constexpr std::uint64_t kMaxProgramSize = std::uint64_t{256} << 20;

// Judging a command takes about this many times its bytes.
constexpr std::uint64_t kWorkingCopies = 8;

constexpr const char* kHowToMake = "name a file that 'refcl record' wrote";

[[noreturn]] void damaged_at(std::uint64_t position, std::string_view what) {
  throw Damage(fmt::format("it is damaged at byte {}: {}", position, what));
}

}  // namespace

struct Reader::Frame {
  std::uint64_t position;
  FrameHeader header;

  std::uint64_t end() const { return position + sizeof header + header.stored_size; }
};

Reader Reader::of_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // a FIFO would block
  if (descriptor < 0) throw Damage(std::strerror(errno), kHowToMake);
  const std::shared_ptr<void> closer(nullptr, [descriptor](void*) { close(descriptor); });
  struct stat status = {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) throw Damage("it is not a regular file", kHowToMake);
  const auto read = [descriptor, closer](std::uint64_t position, void* to, std::size_t size) {
    const ssize_t got = pread(descriptor, to, size, static_cast<off_t>(position));
    if (got != static_cast<ssize_t>(size)) throw Damage(got < 0 ? std::strerror(errno) : "it shrank while it was read");
  };
  return {static_cast<std::uint64_t>(status.st_size), read, host_share().memory / kWorkingCopies};
}

Reader Reader::of_bytes(std::string_view bytes, std::uint64_t memory_limit) {
  const auto read = [bytes](std::uint64_t position, void* to, std::size_t size) {
    bytes.copy(static_cast<char*>(to), size, position);
  };
  return {bytes.size(), read, memory_limit};
}

Reader::Reader(std::uint64_t size, Read read, std::uint64_t memory_limit)
    : size_(size), read_(std::move(read)), memory_limit_(memory_limit) {
  std::string magic(kMagic.size(), '\0');
  if (size_ >= kFileHeaderSize) read_(0, magic.data(), magic.size());
  if (magic != kMagic) throw Damage("it is not a refcl trace", kHowToMake);
  std::uint32_t version = 0;
  read_(kMagic.size(), &version, sizeof version);
  if (version != kVersion)
    throw Damage(fmt::format("it is of version {}, and this refcl reads version {}", version, kVersion),
                 "use the refcl that recorded it, or a newer one");

  position_ = end_ = kFileHeaderSize;
  while (const std::optional<Frame> frame = frame_at(end_)) {
    stored_payload(*frame);
    end_ = frame->end();
    if (frame->header.kind == FrameKind::opening) is_open_ = true;
    if (frame->header.kind != FrameKind::closing) continue;
    is_open_ = false;
    exit_status_ = decode<Closing>(payload(*frame)).exit_status;
  }
}

// Nothing if the file ends before the frame does.
std::optional<Reader::Frame> Reader::frame_at(std::uint64_t position) const {
  if (position > size_ || size_ - position < sizeof(FrameHeader)) return std::nullopt;
  Frame frame = {position, {}};
  read_(position, &frame.header, sizeof frame.header);
  if (frame.header.checksum != frame.header.right_checksum()) damaged_at(position, "a frame's header is wrong");
  if (frame.header.size > kChunkSize || frame.header.stored_size > frame.header.size)
    damaged_at(position, "a frame is too large");
  return frame.end() <= size_ ? std::optional(frame) : std::nullopt;
}

std::string Reader::stored_payload(const Frame& frame) const {
  std::string stored(frame.header.stored_size, '\0');
  read_(frame.position + sizeof frame.header, stored.data(), stored.size());
  if (XXH3_64bits(stored.data(), stored.size()) != frame.header.payload_checksum)
    damaged_at(frame.position, "a frame's checksum is wrong");
  return stored;
}

void Reader::unpack(const Frame& frame, char* to) const {
  const std::string stored = stored_payload(frame);
  const std::size_t size = frame.header.size;
  if (stored.size() == size) {
    stored.copy(to, size);
    return;
  }
  // Making one takes longer than most frames do.
  thread_local std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> decompressor(nullptr, ZSTD_freeDCtx);
  if (!decompressor) decompressor.reset(ZSTD_createDCtx());
  if (!decompressor) throw std::bad_alloc();
  if (ZSTD_decompressDCtx(decompressor.get(), to, size, stored.data(), stored.size()) != size)
    damaged_at(frame.position, "a frame cannot be decompressed");
}

std::string Reader::payload(const Frame& frame) const {
  std::string bytes(frame.header.size, '\0');
  unpack(frame, bytes.data());
  return bytes;
}

void Reader::load_chunk(std::uint64_t position, std::span<char> to) const {
  const std::optional<Frame> frame = frame_at(position);
  if (!frame || frame->header.kind != FrameKind::chunk || frame->header.size != to.size())
    damaged_at(position, "the data that a record refers to is not there");
  unpack(*frame, to.data());
}

std::vector<std::uint64_t> Reader::chunks_of(const Content& content) const {
  std::vector<std::uint64_t> positions(chunks_in(content.size), content.position);
  if (positions.size() > 1) {
    const std::string list = load({positions.size() * sizeof positions[0], content.position}, content.size);
    std::memcpy(positions.data(), list.data(), list.size());
  }
  if (std::ranges::count(positions, 0) != 0) damaged_at(0, "the data that a record refers to is not there");
  return positions;
}

std::string Reader::load(const Content& content, std::uint64_t limit) const {
  if (content.size > limit)
    throw Damage(fmt::format("it has a record of {} bytes, where at most {} can be", content.size, limit));
  const std::vector<std::uint64_t> positions = chunks_of(content);
  std::string bytes(content.size, '\0');
  for (std::size_t index = 0; index < positions.size(); ++index)
    load_chunk(positions[index], chunk_in(std::span(bytes), index));
  return bytes;
}

std::optional<Step> Reader::next() {
  while (position_ < end_) {
    const std::optional<Frame> frame = frame_at(position_);
    if (!frame) damaged_at(position_, "it changed while it was read");
    position_ = frame->end();
    if (frame->header.kind == FrameKind::release) {
      releases_.push_back(decode<Release>(payload(*frame)));
    } else if (frame->header.kind == FrameKind::refusal) {
      if (!refusal_) refusal_ = decode<Refusal>(payload(*frame));
    } else if (frame->header.kind == FrameKind::start) {
      const auto start = decode<Start>(payload(*frame));
      if (start.unordered.size() > kOrderWindow / 8 || !started_.emplace(start.process, start).second)
        damaged_at(frame->position, "a command starts out of turn");
    } else if (frame->header.kind == FrameKind::finish) {
      const auto finish = decode<Finish>(payload(*frame));
      const auto started = started_.extract(finish.process);
      if (!started) damaged_at(frame->position, "a command finishes that has not started");
      if (finish.outcome != Finish::Outcome::refused) return make_step(started.mapped(), &finish);
    }
  }
  if (started_.empty()) return std::nullopt;
  return make_step(started_.extract(started_.begin()).mapped(), nullptr);
}

Step Reader::make_step(const Start& start, const Finish* finish) try {
  Step step = {.index = next_index_,
               .process = start.process,
               .command = decode<Command>(load(start.command, kMaxRecordSize)),
               .unordered = start.unordered,
               .releases = std::exchange(releases_, {})};
  step.device = decode<Device>(load(step.command.device, kChunkSize));
  step.after.resize(step.command.blocks.size());
  if (finish != nullptr && finish->outcome == Finish::Outcome::complete) {
    step.outcome = Step::Outcome::complete;
    step.after = decode<Results>(load(finish->results, kMaxRecordSize)).after;
  } else if (finish != nullptr) {
    step.outcome = Step::Outcome::failed;
    step.error = static_cast<cl_int>(0U - finish->error);
  }
  validate(step.command, step.after, memory_limit_);
  ++next_index_;
  return step;
} catch (const Damage& damage) {
  throw Damage(fmt::format("command {}: {}", next_index_, damage.what()), damage.advice);
}

Program Reader::program(const Launch& launch) const {
  auto program = decode<Program>(load(launch.program, std::min(kMaxProgramSize, memory_limit_)));
  validate(program);
  return program;
}

Snapshot Reader::before(const Step& step) const {
  Snapshot snapshot;
  for (const Block& block : step.command.blocks)
    snapshot.emplace_back(load(block.before, block.size)).resize(block.size);
  return snapshot;
}

Snapshot Reader::after(const Step& step) const {
  Snapshot snapshot;
  for (const Content& content : step.after) snapshot.push_back(load(content, memory_limit_));
  return snapshot;
}

std::string explain(const Damage& damage, std::string_view path) {
  return fmt::format("cannot read the trace '{}': {}; {}", path, damage.what(), damage.advice);
}

std::optional<std::string> find_damage(std::string_view bytes, std::uint64_t memory_limit) try {
  Reader reader = Reader::of_bytes(bytes, memory_limit);
  while (const std::optional<Step> step = reader.next()) {
    if (step->command.is_launch() && step->command.obstacle.empty()) reader.program(step->command.launch);
    reader.before(*step);
    reader.after(*step);
  }
  return reader.cut() ? std::optional<std::string>("it is cut short") : std::nullopt;
} catch (const Damage& damage) {
  return damage.what();
}

}  // namespace refcl::trace
