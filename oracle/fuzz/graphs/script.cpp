#include "oracle/fuzz/graphs/script.hpp"

#include <fmt/format.h>

#include <span>

#include "compiler/support/embedded.hpp"
#include "support/words.hpp"

REFCL_DEFINE_EMBEDDED(refcl_graph_player, PLAYER_FILE);
REFCL_DECLARE_EMBEDDED(refcl_graph_player)

namespace refcl::fuzz {
namespace {

constexpr std::string_view kProgram = R"(/* {}
 *
 *   cc command.c -pthread -lOpenCL -o command && ./command [PART OF A PLATFORM'S NAME]
 *
 * The exit status is 0 if the driver keeps the rules, 1 if it breaks one, and 2 if the program cannot run. What it does
 * is in play, near the end.
 */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
{}
static void play(void) {{
{}}}

int main(int argc, char** argv) {{
  cl_platform_id platforms[32];
  cl_device_id found = NULL;
  cl_uint count = 0;
  char name[1024] = "";
  clGetPlatformIDs(32, platforms, &count);
  for (cl_uint i = 0; i < count && i < 32 && found == NULL; ++i) {{
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (argc < 2 || strstr(name, argv[1]) != NULL) clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &found, NULL);
  }}
  need(found != NULL ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "the search for a platform with that name and a device");
  puts(name);
  fflush(stdout);
  open_device(found);
  for (int round = 0; round < {}; ++round) play(); /* the fault may depend on timing */
  puts("PASS");
  return 0;
}}
)";

// Where `is_portable` makes a difference, the comment gives the specification's rule.
class Writer {
 public:
  explicit Writer(const Graph& graph) : graph_(graph), nodes_(graph.nodes) {}

  std::string write() {
    for (const Node& node : nodes_) {
      if (!node.is_user_event()) queues_.set(node.queue);
      if (node.reads()) cells_.set(node.from);
      if (node.writes()) cells_.set(node.to);
    }
    for_each(queues_, [&](std::size_t queue) {
      call(graph_.queues[queue].is_in_order ? "in_order_queue" : "out_of_order_queue", queue, graph_.is_profiled);
    });
    for_each(cells_, [&](std::size_t cell) { call("zeroed_buffer", cell); });
    while (count_ < nodes_.size()) {
      const Node& node = add_node();
      release_what_is_not_needed();
      if (node.then_sets_a_user_event) set_a_user_event();
      if (!node.is_user_event()) wait_for_what_can_finish(node.then_waits_for);
    }
    end_the_graph();
    check_times();
    check_data();
    call("release_all");
    return std::move(text_);
  }

 private:
  void call(std::string_view function, auto... numbers) {
    text_ += fmt::format("{}({});\n", function,
                         fmt::join(std::vector<std::size_t>{static_cast<std::size_t>(numbers)...}, ", "));
  }

  static void for_each(Nodes set, const auto& visit) {
    for (std::size_t i = 0; i < set.size(); ++i) {
      if (set[i]) visit(i);
    }
  }

  const Node& add_node() {
    const std::size_t index = count_++;
    const Node& node = nodes_[index];
    // A queue's order only makes a command end before the next starts. Its event may become complete later.
    const Nodes finished = (graph_.is_portable ? node.awaited : node.earlier) & kept_;
    if (finished.any()) call("must_follow", index, finished.to_ulong());
    if (!node.succeeds()) call("must_fail", index, node.causes.to_ulong());
    node.is_user_event() ? call("user_event", index) : enqueue(node, index);
    (node.is_released_early ? to_release_ : kept_).set(index);
    if (node.callback || node.is_released_early) call(callback_of(node), index);
    if (node.setter) call("set_on_complete", index, *node.setter);
    if (node.is_user_event() && !node.setter) unset_.set(index);
    return node;
  }

  // An application may not use an event that it has released, and a callback may not block.
  std::string_view callback_of(const Node& node) const {
    if (graph_.is_portable && node.is_released_early) return "on_complete_count";
    if (node.callback == Reaction::register_again) return "on_complete_register_again";
    if (node.callback != Reaction::enqueue) return "on_complete_check";
    return graph_.is_portable ? "on_complete_enqueue" : "on_complete_enqueue_and_wait";
  }

  void enqueue(const Node& node, std::size_t index) {
    for (const std::size_t listed : node.wait_list) {
      // A queue must be flushed before another waits for its events.
      const Node& other = nodes_[listed];
      if (graph_.is_portable && !other.is_user_event() && other.queue != node.queue) flush(other.queue);
    }
    for (const std::size_t listed : node.wait_list) call("after", listed);
    unflushed_.set(node.queue);
    const auto run = [&](std::string_view kernel) { call(kernel, index, node.queue, node.from, node.to, node.number); };
    switch (node.operation) {
      case Operation::barrier: return call("enqueue_barrier", index, node.queue);
      case Operation::fill: return call("enqueue_fill", index, node.queue, node.to, node.number);
      case Operation::write: return call("enqueue_write", index, node.queue, node.to, node.number);
      case Operation::copy: return call("enqueue_copy", index, node.queue, node.from, node.to);
      case Operation::read: return call("enqueue_read", index, node.queue, node.from);
      case Operation::brief_kernel: return run("enqueue_brief_kernel");
      case Operation::looping_kernel: return run("enqueue_looping_kernel");
      case Operation::native: return run("enqueue_native_kernel");
      default: return call("enqueue_marker", index, node.queue);
    }
  }

  void flush(std::size_t queue) {
    if (unflushed_[queue]) call("flush_queue", queue);
    unflushed_.reset(queue);
  }

  void flush_all() {
    for_each(queues_, [&](std::size_t queue) { flush(queue); });
  }

  void release_what_is_not_needed() {
    Nodes needed = unset_;
    for (const Node& later : std::span(nodes_).subspan(count_)) {
      for (const std::size_t listed : later.wait_list) needed.set(listed);
      if (later.setter) needed.set(*later.setter);
    }
    for_each(to_release_ & ~needed, [&](std::size_t index) { call("release_event", index); });
    to_release_ &= needed;
  }

  std::size_t next_user_event() const {
    std::optional<std::size_t> next;
    for_each(unset_, [&](std::size_t index) {
      if (!next || nodes_[index].number < nodes_[*next].number) next = index;
    });
    return *next;
  }

  void set_a_user_event() {
    if (unset_.none()) return;
    const std::size_t index = next_user_event();
    unset_.reset(index);
    set_.set(index);
    call("set_user_event", index);
  }

  // What is blocked must not start, and on refcl all else must finish. Another driver may hold back any command behind
  // a blocked one, and may call a marker running while it waits.
  void wait_for_what_can_finish(const Nodes& wanted) {
    if (wanted.none()) return;
    flush_all();
    const Nodes able = graph_.able_to_finish(count_, set_);
    for (std::size_t i = count_; i-- > 0;) {
      if ((wanted & kept_ & able)[i] && (!graph_.is_portable || able.count() == count_)) call("wait_for", i);
    }
    for_each(kept_ & ~able,
             [&](std::size_t i) { call(graph_.is_portable ? "expect_unfinished" : "expect_unstarted", i); });
  }

  void release_queues_and_buffers() {
    for_each(queues_, [&](std::size_t queue) {
      if (!graph_.queues[queue].is_released_early) return flush(queue);
      call("release_queue", queue);
      queues_.reset(queue);
    });
    for_each(cells_ & Nodes(graph_.cells_released_early.to_ulong()), [&](std::size_t cell) {
      call("release_buffer", cell);
      cells_.reset(cell);
    });
  }

  // Nothing but events may be released while a user event is not set.
  void end_the_graph() {
    const bool has_setters = std::ranges::any_of(nodes_, [](const Node& node) { return node.setter.has_value(); });
    const bool releases_first = !graph_.is_portable || (unset_.none() && !has_setters);
    releases_first ? release_queues_and_buffers() : flush_all();
    while (unset_.any()) {
      wait_for_what_can_finish(nodes_[next_user_event()].then_waits_for);
      set_a_user_event();
    }
    release_what_is_not_needed();
    if (!releases_first && has_setters) call("wait_for_setters");
    if (!releases_first) release_queues_and_buffers();
    for_each(queues_, [&](std::size_t queue) { call("finish_queue", queue); });
    for_each(kept_, [&](std::size_t index) { call("wait_for", index); });
    call("wait_for_callbacks");
  }

  // The specification does not say that the times of two commands never overlap, or that a clock is past zero.
  void check_times() {
    Nodes timed;
    for_each(graph_.is_profiled ? kept_ : Nodes(), [&](std::size_t index) {
      const Node& node = nodes_[index];
      if (!node.succeeds() || node.is_user_event()) return;
      call("expect_ordered_times", index);
      if (!graph_.is_portable) call("expect_times_after", index, (node.earlier & timed).to_ulong());
      timed.set(index);
    });
  }

  void check_data() {
    for (std::size_t index = 0; index < count_; ++index) {
      const Node& node = nodes_[index];
      if (node.operation != Operation::read) continue;
      node.succeeds() ? call("expect_read", index, node.value_read) : call("expect_unread", index);
    }
    for_each(cells_, [&](std::size_t cell) { call("expect_buffer", cell, graph_.cells[cell]); });
  }

  const Graph& graph_;
  const std::vector<Node>& nodes_;
  std::string text_;
  std::size_t count_ = 0;  // of the nodes that have been added
  Nodes queues_;           // that are held; likewise the cells
  Nodes cells_;
  Nodes unflushed_;
  Nodes kept_;  // events that are held to the end
  Nodes to_release_;
  Nodes unset_;  // user events that the main thread has yet to set
  Nodes set_;
};

}  // namespace

std::string script_of(const Graph& graph) { return Writer(graph).write(); }

std::string c_program_of(std::string_view script, unsigned rounds, std::string_view comment) {
  std::string body;
  for (const std::string_view line : split_list(script, '\n')) body += line.empty() ? "" : fmt::format("  {}\n", line);
  std::string safe = printable(comment);
  std::ranges::replace(safe, '*', '_');  // a driver's words must not end the comment
  return fmt::format(kProgram, safe, refcl_graph_player(), body, rounds);
}

}  // namespace refcl::fuzz
