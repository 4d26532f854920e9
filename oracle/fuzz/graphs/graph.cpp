#include "oracle/fuzz/graphs/graph.hpp"

#include "oracle/fuzz/random.hpp"

namespace refcl::fuzz {
namespace {

bool is_within(const Nodes& some, const Nodes& all) { return (some & ~all).none(); }

class Predictor {
 public:
  explicit Predictor(Graph& graph) : graph_(graph) {}

  void predict() {
    graph_.cells = {};
    for (Node& node : graph_.nodes) {
      predict_order(node);
      if (node.succeeds() && would_race(node)) {
        node.operation = Operation::marker;
        predict_order(node);
      }
      if (node.succeeds()) predict_data(node);
      ++index_;
    }
  }

 private:
  void follow(Node& node, std::size_t predecessor) const {
    node.earlier |= graph_.nodes[predecessor].earlier;
    node.earlier.set(predecessor);
  }

  void predict_order(Node& node) const {
    node.queue_order = node.awaited = node.earlier = node.causes = {};
    if (node.is_user_event()) {
      node.causes[index_] = node.is_set_to_fail;
      if (node.setter) follow(node, *node.setter);
      return;
    }
    const bool orders_only = node.operation == Operation::marker || node.operation == Operation::barrier;
    const bool follows_all = graph_.queues[node.queue].is_in_order || (orders_only && node.wait_list.empty());
    for (std::size_t i = 0; i < index_; ++i) {
      const Node& other = graph_.nodes[i];
      if (other.is_user_event() || other.queue != node.queue) continue;
      if (!follows_all && other.operation != Operation::barrier) continue;
      node.queue_order.set(i);
      follow(node, i);
    }
    for (const std::size_t i : node.wait_list) node.causes |= graph_.nodes[i].causes;
    if (!node.succeeds()) return;  // one failure ends the wait for the whole list
    for (const std::size_t i : node.wait_list) {
      follow(node, i);
      (node.awaited |= graph_.nodes[i].awaited).set(i);
    }
  }

  bool would_race(const Node& node) const {
    return (node.reads() && !is_within(writers_[node.from], node.earlier)) ||
           (node.writes() && !is_within(writers_[node.to] | readers_[node.to], node.earlier));
  }

  void predict_data(Node& node) {
    if (node.reads()) readers_[node.from].set(index_);
    if (node.writes()) writers_[node.to].set(index_);
    unsigned& to = graph_.cells[node.to];
    node.value_read = graph_.cells[node.from];
    if (node.operation == Operation::fill || node.operation == Operation::write) to = node.number;
    if (node.operation == Operation::copy) to = node.value_read;
    if (node.operation >= Operation::brief_kernel) to = 3 * to + node.value_read + node.number;
  }

  Graph& graph_;
  std::size_t index_ = 0;
  std::array<Nodes, kCells> readers_;
  std::array<Nodes, kCells> writers_;
};

void draw_command(Random& random, const Graph& graph, const Target& target, Node& node) {
  const Operation last = target.has_native_kernels ? Operation::native : Operation::looping_kernel;
  node.operation = static_cast<Operation>(random.between(1, static_cast<int>(last)));
  node.queue = random.below(graph.queues.size());
  node.from = random.below(kCells);
  node.to = random.below(kCells);
  if (node.operation == Operation::copy && node.from == node.to) node.to = (node.to + 1) % kCells;
  node.wait_list.resize(graph.nodes.empty() ? 0 : random.below(4));
  for (std::size_t& listed : node.wait_list) listed = random.below(graph.nodes.size());
}

}  // namespace

void Graph::predict() { Predictor(*this).predict(); }

Nodes Graph::able_to_finish(std::size_t count, const Nodes& set_by_main_thread) const {
  Nodes able;
  for (std::size_t i = 0; i < count; ++i) {
    const Node& node = nodes[i];
    const auto finishes = [&](std::size_t other) { return able.test(other); };
    const auto fails = [&](std::size_t other) { return able.test(other) && !nodes[other].succeeds(); };
    if (node.is_user_event()) {
      able[i] = node.setter ? able[*node.setter] : set_by_main_thread[i];
    } else {
      able[i] = is_within(node.queue_order, able) &&
                (std::ranges::all_of(node.wait_list, finishes) || std::ranges::any_of(node.wait_list, fails));
    }
  }
  return able;
}

Graph generate_graph(std::uint64_t seed, const Target& target) {
  Random random(seed);
  Graph graph;
  graph.is_portable = target.is_portable;
  graph.is_profiled = !target.is_portable || random.chance(0.5);
  graph.queues.resize(random.between(1, 3));
  for (Queue& queue : graph.queues) queue = {!target.has_out_of_order_queues || random.chance(0.5), random.chance(0.5)};
  for (std::size_t cell = 0; cell < kCells; ++cell) graph.cells_released_early[cell] = random.chance(0.25);
  const double share_of_failures = target.is_portable ? 0 : random.below(3) / 4.;
  for (int count = random.between(2, kMaxNodes); count > 0; --count) {
    Node node = {.operation = Operation::user_event, .number = static_cast<unsigned>(random.between(1, 1000))};
    if (random.chance(0.2)) {
      node.is_set_to_fail = random.chance(share_of_failures);
      if (!graph.nodes.empty() && random.chance(1 / 3.)) node.setter = random.below(graph.nodes.size());
    } else {
      draw_command(random, graph, target, node);
    }
    if (random.chance(0.25)) node.callback = static_cast<Reaction>(random.below(3));
    node.is_released_early = random.chance(1 / 3.);
    node.then_sets_a_user_event = random.chance(0.25);
    if (random.chance(node.is_user_event() ? 0.5 : 1 / 6.)) node.then_waits_for = random.bits();
    graph.nodes.push_back(std::move(node));
  }
  graph.predict();
  return graph;
}

}  // namespace refcl::fuzz
