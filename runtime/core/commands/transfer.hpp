// The commands that move bytes. Buffers, images, SVM and host memory all come down to regions.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/effect.hpp"
#include "runtime/exec/bulk_bytes.hpp"
#include "support/sanitizers.hpp"

namespace refcl {

// Every read, write and copy.
class CopyCommand final : public Command {
 public:
  CopyCommand(Operand from, Operand to) : from_(std::move(from)), to_(std::move(to)) {}

  Place place() const override { return Place::any_thread; }
  bool is_brief() const override { return is_small(from_.region); }
  std::vector<Effect> effects() const override {
    return {{Effect::Kind::read, from_}, {Effect::Kind::write, to_, from_}};
  }
  void run(Workers& workers) override {
    if (sanitizers::has_thread_sanitizer()) {
      show_host_access(from_, false);
      show_host_access(to_, true);
    }
    copy(workers, from_.region, to_.region);
  }

 private:
  static void show_host_access(const Operand& operand, bool is_write) {
    const Region& region = operand.region;
    if (operand.storage() != nullptr) return;
    region.for_each_row([&](std::size_t y, std::size_t z) {
      sanitizers::note_host_access(region.row(y, z), region.extent[0], is_write);
    });
  }

  const Operand from_;
  const Operand to_;
};

class FillCommand final : public Command {
 public:
  static constexpr std::size_t kMaxPatternSize = 128;

  FillCommand(Operand target, const void* pattern, std::size_t pattern_size)
      : target_(std::move(target)), pattern_size_(pattern_size) {
    std::memcpy(pattern_.data(), pattern, pattern_size);
  }

  Place place() const override { return Place::any_thread; }
  bool is_brief() const override { return is_small(target_.region); }
  std::vector<Effect> effects() const override { return {{Effect::Kind::write, target_}}; }
  void run(Workers& workers) override { fill(workers, target_.region, pattern_.data(), pattern_size_); }

 private:
  const Operand target_;
  std::array<std::byte, kMaxPatternSize> pattern_ = {};
  const std::size_t pattern_size_;
};

// All devices of a context share their memory, so a migration only keeps its objects alive.
class MigrateCommand final : public Command {
 public:
  explicit MigrateCommand(const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) effects_.push_back({Effect::Kind::keep, operand});
  }

  Place place() const override { return Place::nowhere; }
  std::vector<Effect> effects() const override { return effects_; }
  void run(Workers& /*workers*/) override {}

 private:
  std::vector<Effect> effects_;
};

}  // namespace refcl
