// A random event graph as plain data, and what the specification and refcl's reference behaviour make of it. The model
// is sequential: a node depends only on earlier ones, so one pass in their order settles everything.
#pragma once

#include <CL/cl.h>

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <vector>

namespace refcl::model {

inline constexpr size_t kMaxNodes = 24;
inline constexpr size_t kCells = 4;  // buffers, all of whose elements have one value

using Nodes = std::bitset<kMaxNodes>;

enum class Operation { user_event, marker, barrier, fill, write, copy, read, brief_kernel, looping_kernel, native };

// What a completion callback does, after checking its status.
enum class Reaction { nothing, register_again, enqueue_and_wait };

struct Node {
  Operation operation = Operation::marker;
  size_t queue = 0;
  std::vector<size_t> wait_list;
  size_t from = 0;  // cells
  size_t to = 0;
  cl_uint number = 0;

  // A user event gets this status from the completion callback of `setter`, or else from the main thread.
  cl_int setting = CL_COMPLETE;
  std::optional<size_t> setter;

  std::optional<Reaction> callback;
  bool is_released_early = false;  // after its last mention in a wait list

  // The prediction.
  Nodes queue_order;        // those that its queue makes it follow
  Nodes earlier;            // all that have finished before it starts, or fails
  std::set<cl_int> status;  // CL_COMPLETE alone, or the errors of which it takes the first to arrive
  cl_uint value_read = 0;

  bool succeeds() const { return status.contains(CL_COMPLETE); }
};

struct Graph {
  explicit Graph(std::mt19937& random);

  // Those of the first `count` nodes that can finish once the main thread has set these user events.
  Nodes able_to_finish(size_t count, const Nodes& set_by_main_thread) const;

  std::vector<bool> is_in_order;  // by queue
  std::vector<Node> nodes;
  std::array<cl_uint, kCells> cells = {};  // at the end; all start as zero
};

}  // namespace refcl::model
