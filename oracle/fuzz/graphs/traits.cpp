#include "oracle/fuzz/graphs/traits.hpp"

#include <utility>

namespace refcl::fuzz {
namespace {

struct Trait {
  const char* name;
  bool (*remove)(Graph&, Node&);  // returns whether the node had it
};

template <Operation kFirst, Operation kLast = kFirst>
bool make_marker(Graph& /*graph*/, Node& node) {
  if (node.operation < kFirst || node.operation > kLast) return false;
  node.operation = Operation::marker;
  node.setter.reset();
  return true;
}

template <Reaction kReaction>
bool drop_reaction(Graph& /*graph*/, Node& node) {
  if (node.callback != kReaction) return false;
  node.callback = Reaction::nothing;
  return true;
}

bool keep_buffers(Graph& graph, Node& node) {
  const auto before = graph.cells_released_early;
  if (node.reads()) graph.cells_released_early.reset(node.from);
  if (node.writes()) graph.cells_released_early.reset(node.to);
  return graph.cells_released_early != before;
}

bool part_buffers(Graph& /*graph*/, Node& node) {
  if (!node.reads() || !node.writes() || node.from != node.to) return false;
  node.from = (node.from + 1) % kCells;
  return true;
}

bool drop_repeats(Graph& /*graph*/, Node& node) {
  Nodes listed;
  return std::erase_if(node.wait_list, [&](std::size_t index) {
           return std::exchange(listed, listed | Nodes().set(index))[index];
         }) != 0;
}

// The rarest is first.
constexpr auto kTraits = std::to_array<Trait>({
    {"one buffer for two arguments", part_buffers},
    {"one event twice in a wait list", drop_repeats},
    {"native kernel", make_marker<Operation::native>},
    {"callback that enqueues", drop_reaction<Reaction::enqueue>},
    {"callback that registers another", drop_reaction<Reaction::register_again>},
    {"callback that sets a user event", [](Graph&, Node& node) { return std::exchange(node.setter, {}).has_value(); }},
    {"profiling", [](Graph& graph, Node&) { return std::exchange(graph.is_profiled, false); }},
    {"early release of a buffer", keep_buffers},
    {"early release of a queue",
     [](Graph& graph, Node& node) {
       return !node.is_user_event() && std::exchange(graph.queues[node.queue].is_released_early, false);
     }},
    {"early release of an event", [](Graph&, Node& node) { return std::exchange(node.is_released_early, false); }},
    {"barrier", make_marker<Operation::barrier>},
    {"out-of-order queue",
     [](Graph& graph, Node& node) {
       return !node.is_user_event() && !std::exchange(graph.queues[node.queue].is_in_order, true);
     }},
    {"callback", [](Graph&, Node& node) { return std::exchange(node.callback, {}).has_value(); }},
    {"early wait", [](Graph&, Node& node) { return std::exchange(node.then_waits_for, {}).any(); }},
    {"second queue", [](Graph&, Node& node) { return std::exchange(node.queue, 0) != 0; }},
    {"user event", make_marker<Operation::user_event>},
    {"kernel", make_marker<Operation::brief_kernel, Operation::looping_kernel>},
    {"transfer", make_marker<Operation::fill, Operation::read>},
});

bool remove_everywhere(Graph& graph, const Trait& trait) {
  bool had_it = false;
  for (Node& node : graph.nodes) had_it |= trait.remove(graph, node);
  return had_it;
}

bool remove_nodes(Graph& graph, std::size_t begin, std::size_t count) {
  if (begin + count > graph.nodes.size() || count == graph.nodes.size()) return false;
  const auto first = graph.nodes.begin() + static_cast<std::ptrdiff_t>(begin);
  graph.nodes.erase(first, first + static_cast<std::ptrdiff_t>(count));
  const auto is_gone = [&](std::size_t index) { return begin <= index && index < begin + count; };
  for (Node& node : graph.nodes) {
    std::erase_if(node.wait_list, is_gone);
    for (std::size_t& listed : node.wait_list) listed -= listed >= begin ? count : 0;
    if (node.setter && is_gone(*node.setter)) node.setter.reset();
    if (node.setter >= begin) *node.setter -= count;
    if (node.then_waits_for.any()) node.then_waits_for.set();
  }
  return true;
}

// A graph that has one queue then has the first.
bool rotate_queues(Graph& graph) {
  if (std::ranges::any_of(graph.nodes, [](const Node& node) { return !node.is_user_event() && node.queue == 0; }))
    return false;
  bool has_command = false;
  for (Node& node : graph.nodes) has_command |= !node.is_user_event() && node.queue-- != 0;
  std::ranges::rotate(graph.queues, graph.queues.begin() + 1);
  return has_command;
}

}  // namespace

std::set<std::string> traits_of(const Graph& graph) {
  std::set<std::string> names;
  for (const Trait& trait : kTraits) {
    if (Graph copy = graph; remove_everywhere(copy, trait)) names.insert(trait.name);
  }
  return names;
}

void avoid(Graph& graph, const std::set<std::string>& traits) {
  if (traits.empty() || !std::ranges::includes(traits_of(graph), traits)) return;
  remove_everywhere(graph,
                    *std::ranges::find_if(kTraits, [&](const Trait& trait) { return traits.contains(trait.name); }));
  graph.predict();
}

void shrink(Graph graph, const std::function<bool(const Graph&)>& still_fails) {
  bool has_changed = true;
  const auto attempt = [&](const auto& change) {
    Graph simpler = graph;
    if (!change(simpler)) return;
    simpler.predict();
    if (!still_fails(simpler)) return;
    graph = std::move(simpler);
    has_changed = true;
  };
  while (std::exchange(has_changed, false)) {
    for (std::size_t count = graph.nodes.size() / 2; count != 0; count /= 2) {
      for (std::size_t end = graph.nodes.size(); end >= count; end -= count)
        attempt([&](Graph& simpler) { return remove_nodes(simpler, end - count, count); });
    }
    attempt(rotate_queues);
    for (const Trait& trait : kTraits) attempt([&](Graph& simpler) { return remove_everywhere(simpler, trait); });
    if (has_changed) continue;
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
      for (const Trait& trait : kTraits)
        attempt([&](Graph& simpler) { return trait.remove(simpler, simpler.nodes[index]); });
      for (std::ptrdiff_t entry = std::ssize(graph.nodes[index].wait_list); entry-- > 0;) {
        attempt([&](Graph& simpler) {
          simpler.nodes[index].wait_list.erase(simpler.nodes[index].wait_list.begin() + entry);
          return true;
        });
      }
    }
  }
}

}  // namespace refcl::fuzz
