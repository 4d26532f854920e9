// Runs the work-groups of an experiment in an order that a seed picks, several at a time if that is asked for.
//
// Groups that overlap each have a thread, but only one of them runs, and it hands over only before an atomic operation.
// So the seed alone decides the result.
#pragma once

#include <cstdint>
#include <deque>
#include <random>
#include <semaphore>
#include <vector>

#include "runtime/exec/workers.hpp"

namespace refcl::oracle {

struct Order {
  enum class Groups { ascending, descending, shuffled };

  std::uint64_t seed = 0;  // if not 0, it also picks the order of the work-items in a group
  Groups groups = Groups::ascending;
  unsigned overlap = 1;  // the groups that are under way at once
  // The chances, at an atomic operation, that another group or the group's other work-items get a turn.
  double group_turns = 0;
  double item_turns = 0;
  std::size_t most_operands = 0;  // of atomic operations, that are to be kept
};

class Interleaving final : public Workers {
 public:
  explicit Interleaving(const Order& order) : order_(order), chance_(order.seed) {
    operands_.reserve(order.most_operands);
  }

  void submit(Task& task) override { task.run(); }
  void parallel_for(std::uint64_t count, Loop& loop) override;

  // For the kernel's hook, on any thread. Returns whether the group's other work-items get a turn.
  static bool before_atomic(std::uint64_t address, std::uint64_t operand);

  // The address and the operand of each atomic operation. Empty if there were too many.
  using Operands = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
  Operands take_operands() { return operands_.size() < operands_.capacity() ? std::move(operands_) : Operands(); }

  // While it lives, kernels that run on this thread follow the order.
  class Scope {
   public:
    explicit Scope(Interleaving& interleaving) { current_ = &interleaving; }
    ~Scope() { current_ = nullptr; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
  };

 private:
  using Turn = std::binary_semaphore;

  bool happens(double probability) { return static_cast<double>(chance_()) * 0x1p-64 < probability; }
  void run_groups(Loop& loop);
  // Wakes one of the waiting threads, and takes it off the list.
  void hand_over();

  static inline thread_local Interleaving* current_ = nullptr;

  const Order order_;
  // Only the thread whose turn it is touches these.
  std::mt19937_64 chance_;
  std::vector<std::uint64_t> groups_;
  std::size_t started_ = 0;
  std::deque<Turn> turns_;  // one for each thread
  std::vector<Turn*> waiting_;
  Operands operands_;
  Turn* running_ = nullptr;
};

}  // namespace refcl::oracle
