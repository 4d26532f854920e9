// Reads a trace, one command at a time. The file is untrusted: each function throws Damage for what is wrong with it.
// Other threads may load contents while one goes on to the next command.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "oracle/trace/encoding.hpp"

namespace refcl::trace {

enum class FrameKind : std::uint32_t;

// The bytes of each of a command's blocks.
using Snapshot = std::vector<std::string>;

// A command as it ran.
struct Step {
  enum class Outcome { complete, failed, unfinished };

  std::uint64_t index = 0;
  std::uint64_t process = 0;
  Command command;
  Device device;
  std::string unordered;
  Outcome outcome = Outcome::unfinished;
  cl_int error = CL_SUCCESS;
  std::vector<Content> after;     // by block
  std::vector<Release> releases;  // since the step before
};

class Reader {
 public:
  // Both check every frame's checksums. A command whose blocks have more than `memory_limit` bytes is damage.
  static Reader of_file(const std::string& path);
  static Reader of_bytes(std::string_view bytes, std::uint64_t memory_limit);

  // Commands come in the order in which they finished, and after them those that never did.
  std::optional<Step> next();

  // The size up to the end of the last whole frame, if the file goes on into one that is cut short, or if its
  // recording was never closed.
  std::optional<std::uint64_t> cut() const { return end_ < size_ || is_open_ ? std::optional(end_) : std::nullopt; }

  // The application's, if the trace has it, and otherwise 0.
  std::uint32_t exit_status() const { return exit_status_; }

  // The first among the frames that next() has passed.
  const std::optional<Refusal>& refusal() const { return refusal_; }

  Program program(const Launch& launch) const;
  // A block that was not read is all zeros before, and empty after.
  Snapshot before(const Step& step) const;
  Snapshot after(const Step& step) const;

  // For one who wants a part of a block. Chunks with one position have the same bytes, and none is at 0.
  std::vector<std::uint64_t> chunks_of(const Content& content) const;
  void load_chunk(std::uint64_t position, std::span<char> to) const;

 private:
  using Read = std::function<void(std::uint64_t position, void* to, std::size_t size)>;
  struct Frame;

  Reader(std::uint64_t size, Read read, std::uint64_t memory_limit);

  std::optional<Frame> frame_at(std::uint64_t position) const;
  std::string stored_payload(const Frame& frame) const;
  void unpack(const Frame& frame, char* to) const;
  std::string payload(const Frame& frame) const;
  std::string load(const Content& content, std::uint64_t limit) const;
  Step make_step(const Start& start, const Finish* finish);

  std::uint64_t size_;
  Read read_;
  std::uint64_t memory_limit_;
  std::uint64_t end_ = 0;
  bool is_open_ = false;
  std::uint32_t exit_status_ = 0;
  std::optional<Refusal> refusal_;
  std::uint64_t position_ = 0;
  std::uint64_t next_index_ = 0;
  std::map<std::uint64_t, Start> started_;  // by process
  std::vector<Release> releases_;
};

// For the user, with what to do about it.
std::string explain(const Damage& damage, std::string_view path);

// Reads all that a trace refers to, and runs nothing. Returns what is wrong with it, if anything is.
std::optional<std::string> find_damage(std::string_view bytes, std::uint64_t memory_limit);

}  // namespace refcl::trace
