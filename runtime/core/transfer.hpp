// The commands that move bytes. Buffers, images, SVM and host memory all come down to regions.
#pragma once

#include <array>
#include <cstring>
#include <span>

#include "runtime/base/region.hpp"
#include "runtime/core/command.hpp"
#include "runtime/core/memory.hpp"

namespace refcl {

// Bytes that a command uses, with what keeps them alive. The application's own memory has neither.
struct Operand {
  Region region;
  Ref<Memory> memory = nullptr;
  Ref<Storage> svm = nullptr;
};

// Every read, write and copy.
class CopyCommand final : public Command {
 public:
  CopyCommand(Operand from, Operand to) : from_(std::move(from)), to_(std::move(to)) {}

  Place place() const override { return Place::any_thread; }
  void run(Workers& /*workers*/) override { copy(from_.region, to_.region); }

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

  Place place() const override { return Place::any_thread; }
  void run(Workers& /*workers*/) override { fill(target_.region, pattern_.data(), pattern_size_); }

 private:
  const Operand target_;
  std::array<std::byte, kMaxPatternSize> pattern_ = {};
  const std::size_t pattern_size_;
};

// Maps, unmaps and migrations. The device shares the host's memory, so they only keep their objects alive.
class InPlaceCommand final : public Command {
 public:
  explicit InPlaceCommand(std::vector<Operand> operands) : operands_(std::move(operands)) {}

  Place place() const override { return Place::nowhere; }
  void run(Workers& /*workers*/) override {}

 private:
  const std::vector<Operand> operands_;
};

}  // namespace refcl
