// A random event graph as plain data, and what the specification and refcl's reference behaviour make of it. The model
// is sequential: a node depends only on earlier ones, so one pass in their order settles everything.
#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "oracle/fuzz/target.hpp"

namespace refcl::fuzz {

inline constexpr std::size_t kMaxNodes = 24;
inline constexpr std::size_t kCells = 4;  // buffers, all of whose elements have one value

using Nodes = std::bitset<kMaxNodes>;

enum class Operation { user_event, marker, barrier, fill, write, copy, read, brief_kernel, looping_kernel, native };

// What a completion callback does, after checking its status.
enum class Reaction { nothing, register_again, enqueue };

struct Node {
  bool is_user_event() const { return operation == Operation::user_event; }
  bool reads() const { return operation >= Operation::copy; }
  bool writes() const { return operation >= Operation::fill && operation != Operation::read; }
  bool succeeds() const { return causes.none(); }

  Operation operation = Operation::marker;
  std::size_t queue = 0;
  std::vector<std::size_t> wait_list = {};
  std::size_t from = 0;  // cells
  std::size_t to = 0;
  unsigned number = 0;  // a value for the data; user events are set in the order of theirs

  // A user event is set by the completion callback of `setter`, or else by the main thread.
  bool is_set_to_fail = false;
  std::optional<std::size_t> setter = {};

  std::optional<Reaction> callback = {};
  bool is_released_early = false;  // after its last mention in a wait list

  // What the main thread does next.
  bool then_sets_a_user_event = false;
  Nodes then_waits_for = {};  // for those of them that can finish

  // The prediction.
  Nodes queue_order = {};  // those that its queue makes it follow
  Nodes awaited = {};      // all that have finished before it starts because of wait lists alone
  Nodes earlier = {};      // all that have finished before it starts, or fails
  Nodes causes = {};       // the failing user events of which it takes the first error to arrive
  unsigned value_read = 0;
};

struct Queue {
  bool is_in_order = true;
  bool is_released_early = false;
};

struct Graph {
  // After any change. A command that would race becomes a marker.
  void predict();

  // Those of the first `count` nodes that can finish once the main thread has set these user events.
  Nodes able_to_finish(std::size_t count, const Nodes& set_by_main_thread) const;

  bool is_portable = true;
  bool is_profiled = true;
  std::vector<Queue> queues;
  std::vector<Node> nodes;
  std::bitset<kCells> cells_released_early;
  std::array<unsigned, kCells> cells = {};  // the prediction for the end; all start as zero
};

// In a portable graph nothing fails, because the specification leaves open what a context does after that.
Graph generate_graph(std::uint64_t seed, const Target& target);

}  // namespace refcl::fuzz
