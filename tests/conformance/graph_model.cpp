#include "tests/conformance/graph_model.hpp"

#include <algorithm>

namespace refcl::model {
namespace {

bool is_within(const Nodes& some, const Nodes& all) { return (some & ~all).none(); }

class Generator {
 public:
  Generator(Graph& graph, std::mt19937& random) : graph_(graph), random_(random), failures_(below(3)) {}

  void generate() {
    for (size_t count = 1 + below(3); count > 0; --count) graph_.is_in_order.push_back(one_in(2));
    for (size_t count = 2 + below(kMaxNodes - 1); count > 0; --count) {
      Node node = one_in(5) ? user_event() : command();
      if (one_in(4)) node.callback = static_cast<Reaction>(below(3));
      node.is_released_early = one_in(3);
      graph_.nodes.push_back(std::move(node));
    }
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }
  bool one_in(size_t count) { return below(count) == 0; }
  size_t index() const { return graph_.nodes.size(); }

  void follow(Node& node, size_t predecessor) const {
    node.earlier |= graph_.nodes[predecessor].earlier;
    node.earlier.set(predecessor);
  }

  Node user_event() {
    Node node = {.operation = Operation::user_event};
    if (below(4) < failures_) node.setting = -1000 - static_cast<cl_int>(index());
    node.status = {node.setting};
    if (index() != 0 && one_in(3)) follow(node, node.setter.emplace(below(index())));
    return node;
  }

  Node command() {
    Node node = {.operation = static_cast<Operation>(1 + below(9)),
                 .queue = below(graph_.is_in_order.size()),
                 .from = below(kCells),
                 .to = below(kCells),
                 .number = static_cast<cl_uint>(1 + below(1000))};
    for (size_t count = index() == 0 ? 0 : below(4); count > 0; --count) node.wait_list.push_back(below(index()));
    if (node.operation == Operation::copy && node.from == node.to) node.to = (node.to + 1) % kCells;
    predict_order(node);
    if (node.succeeds() && would_race(node)) {
      node.operation = Operation::marker;
      predict_order(node);
    }
    if (node.succeeds()) predict_data(node);
    return node;
  }

  void predict_order(Node& node) const {
    const bool orders_only = node.operation == Operation::marker || node.operation == Operation::barrier;
    const bool follows_all = graph_.is_in_order[node.queue] || (orders_only && node.wait_list.empty());
    for (size_t i = 0; i < index(); ++i) {
      const Node& other = graph_.nodes[i];
      if (other.operation == Operation::user_event || other.queue != node.queue) continue;
      if (!follows_all && other.operation != Operation::barrier) continue;
      node.queue_order.set(i);
      follow(node, i);
    }
    for (const size_t i : node.wait_list) {
      if (!graph_.nodes[i].succeeds()) node.status.insert(graph_.nodes[i].status.begin(), graph_.nodes[i].status.end());
    }
    if (!node.status.empty() && !node.succeeds()) return;  // one failure ends the wait for the whole list
    node.status = {CL_COMPLETE};
    for (const size_t i : node.wait_list) follow(node, i);
  }

  static bool reads(const Node& node) { return node.operation >= Operation::copy; }
  static bool writes(const Node& node) {
    return node.operation >= Operation::fill && node.operation != Operation::read;
  }

  bool would_race(const Node& node) const {
    return (reads(node) && !is_within(writers_[node.from], node.earlier)) ||
           (writes(node) && !is_within(writers_[node.to] | readers_[node.to], node.earlier));
  }

  void predict_data(Node& node) {
    if (reads(node)) readers_[node.from].set(index());
    if (writes(node)) writers_[node.to].set(index());
    cl_uint& to = graph_.cells[node.to];
    node.value_read = graph_.cells[node.from];
    if (node.operation == Operation::fill || node.operation == Operation::write) to = node.number;
    if (node.operation == Operation::copy) to = node.value_read;
    if (node.operation >= Operation::brief_kernel) to = 3 * to + node.value_read + node.number;
  }

  Graph& graph_;
  std::mt19937& random_;
  const size_t failures_;  // among four user events
  std::array<Nodes, kCells> readers_;
  std::array<Nodes, kCells> writers_;
};

}  // namespace

Graph::Graph(std::mt19937& random) { Generator(*this, random).generate(); }

Nodes Graph::able_to_finish(size_t count, const Nodes& set_by_main_thread) const {
  Nodes able;
  for (size_t i = 0; i < count; ++i) {
    const Node& node = nodes[i];
    const auto finishes = [&](size_t other) { return able.test(other); };
    const auto fails = [&](size_t other) { return able.test(other) && !nodes[other].succeeds(); };
    if (node.operation == Operation::user_event) {
      able[i] = node.setter ? able[*node.setter] : set_by_main_thread[i];
    } else {
      able[i] = is_within(node.queue_order, able) &&
                (std::ranges::all_of(node.wait_list, finishes) || std::ranges::any_of(node.wait_list, fails));
    }
  }
  return able;
}

}  // namespace refcl::model
