// The commands that move bytes. Buffers, images, SVM and host memory all come down to regions.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/operand.hpp"
#include "runtime/exec/bulk_bytes.hpp"

namespace refcl {

// Every read, write and copy.
class CopyCommand final : public Command {
 public:
  CopyCommand(Operand from, Operand to) : from_(std::move(from)), to_(std::move(to)) {}

  const Operand& from() const { return from_; }
  const Operand& to() const { return to_; }

  Place place() const override { return Place::any_thread; }
  bool is_brief() const override { return is_small(from_.region); }
  std::vector<Operand> operands() const override { return {from_, to_}; }
  void run(Workers& workers) override { copy(workers, from_.region, to_.region); }

 private:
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

  const Operand& target() const { return target_; }

  Place place() const override { return Place::any_thread; }
  bool is_brief() const override { return is_small(target_.region); }
  std::vector<Operand> operands() const override { return {target_}; }
  void run(Workers& workers) override { fill(workers, target_.region, pattern_.data(), pattern_size_); }

 private:
  const Operand target_;
  std::array<std::byte, kMaxPatternSize> pattern_ = {};
  const std::size_t pattern_size_;
};

// A map or an unmap. It has work only where the device has memory of its own.
class MappingCommand final : public Command {
 public:
  enum class Direction { map, unmap };

  MappingCommand(Direction direction, Operand operand, Ref<Mapping> mapping)
      : direction_(direction), operand_(std::move(operand)), mapping_(std::move(mapping)) {}

  Direction direction() const { return direction_; }
  const Operand& operand() const { return operand_; }
  const Ref<Mapping>& mapping() const { return mapping_; }

  Place place() const override {
    const bool copies =
        mapping_->host.start != mapping_->device.start || second_copy_of(*operand_.storage()) != nullptr;
    return copies ? Place::any_thread : Place::nowhere;
  }
  bool is_brief() const override { return is_small(mapping_->device); }
  std::vector<Operand> operands() const override { return {operand_}; }

  void run(Workers& workers) override {
    const bool maps = direction_ == Direction::map;
    if (SecondCopy* second = second_copy_of(*operand_.storage())) {
      return maps ? second->map(mapping_) : second->unmap(mapping_);
    }
    if (maps && mapping_->shows_contents()) copy(workers, mapping_->device, mapping_->host);
    if (!maps && mapping_->takes_changes()) copy(workers, mapping_->host, mapping_->device);
  }

  void terminate() noexcept override {
    if (direction_ == Direction::map) mapping_->has_failed = true;
  }

 private:
  const Direction direction_;
  const Operand operand_;
  const Ref<Mapping> mapping_;
};

// All devices of a context share their memory, so a migration only keeps its objects alive.
class MigrateCommand final : public Command {
 public:
  explicit MigrateCommand(std::vector<Operand> operands) : operands_(std::move(operands)) {}

  Place place() const override { return Place::nowhere; }
  std::vector<Operand> operands() const override { return operands_; }
  void run(Workers& /*workers*/) override {}

 private:
  const std::vector<Operand> operands_;
};

}  // namespace refcl
