// Memory that holds a block of the trace, and follows it from command to command by loading only the chunks that
// change.
#pragma once

#include <cstdio>

#include "oracle/judge/runs.hpp"
#include "oracle/replay/replay_device.hpp"

namespace refcl::oracle {

class Mirror {
 public:
  Mirror() = default;
  explicit Mirror(std::span<char> bytes);

  void load(const trace::Reader& reader, const trace::Content& content);

  // Returns the chunks that these bytes lie in.
  Runs note_changes(const Runs& bytes);

  // The chunks in which it is not the content.
  Runs differences_from(const trace::Reader& reader, const trace::Content& content);

 private:
  std::span<char> bytes_;
  std::vector<std::uint64_t> held_;  // the position in the trace of what each chunk holds, or 0
};

// A mirror whose copies cost only the pages that are used. Its functions throw trace::Obstacle.
class SharedMirror {
 public:
  explicit SharedMirror(std::uint64_t size);

  void load(const trace::Reader& reader, const trace::Content& content) { mirror_.load(reader, content); }

  // On a device that works in the host's memory.
  Owned<cl_mem> copy(cl_context context, const trace::Block& block) const;

 private:
  std::shared_ptr<char> map(int flags) const;

  const std::uint64_t size_;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::shared_ptr<char> pages_;
  Mirror mirror_;
};

}  // namespace refcl::oracle
