// Which commands of a trace get a verdict, and which of the others must be run all the same.
#pragma once

#include "oracle/judge/history.hpp"
#include "oracle/trace/selection.hpp"

namespace refcl::oracle {

class Plan {
 public:
  // Reads ahead, as far as the trace is sound. `shard` counts from 1.
  Plan(const trace::Reader& reader, trace::Only only, std::uint64_t shard = 1, std::uint64_t shards = 1);

  bool is_sound() const { return is_sound_; }
  std::uint64_t commands() const { return commands_; }
  bool has_launch() const { return has_launch_; }
  std::uint64_t wanted() const { return wanted_; }  // by --only, in this shard

  bool wants(const trace::Step& step) const;
  // Whether the step or a later one is wanted, or the trace is yet to be refused.
  bool reaches(const trace::Step& step) const { return !is_sound_ || (wanted_ != 0 && step.index <= last_); }

  // Of a launch that is not wanted: whether a wanted command depends on the bytes that it uses or leaves blank, or on
  // what it may leave in its program's variables. It may depend on them by way of other commands.
  bool needs_usage_of(const trace::Step& step, const std::vector<Runs>& blank) const;
  bool needs_variables_of(const trace::Step& step) const;

 private:
  struct Outline;
  using BuildId = std::pair<std::uint64_t, std::uint64_t>;  // its process, and its number there

  void note_needs(const Outline& outline);

  const trace::Only only_;
  bool is_sound_ = true;
  bool has_launch_ = false;
  std::uint64_t commands_ = 0;
  std::uint64_t wanted_ = 0;
  std::uint64_t first_ = 0;
  std::uint64_t last_ = UINT64_MAX;
  // The last command that needs to know a storage's blank bytes, that may race on it, and that may run a build.
  std::map<StorageId, std::uint64_t> last_blank_uses_;
  std::map<StorageId, std::uint64_t> last_unordered_uses_;
  std::map<BuildId, std::uint64_t> last_launches_;
};

}  // namespace refcl::oracle
