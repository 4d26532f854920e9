#include "oracle/judge/experiments.hpp"

#include <algorithm>
#include <array>

namespace refcl::oracle {
namespace {

// Each turn of another group is a switch between threads, and each of the other work-items may fail their CAS loops.
constexpr double kGroupTurnsInRun = 300;
constexpr double kItemTurnsInRun = 1 << 15;

constexpr std::uint64_t kMostOperands = 1 << 20;
constexpr std::uint64_t kMostOrders = 24;
constexpr std::uint64_t kFewestOrders = 8;
constexpr std::uint64_t kBytesForOrders = std::uint64_t{256} << 20;

// In work-items and iterations. A smaller launch costs less than making its memory.
constexpr std::uint64_t kLeastWorkToNarrow = 1 << 14;

constexpr Variation kUnfused = {.operations = kContractions, .fusion = Variation::Fusion::never};

trace::Snapshot with_bytes_of(const trace::Snapshot& from, const std::vector<Runs>& bytes, trace::Snapshot to) {
  for (std::size_t block = 0; block < to.size(); ++block) {
    for (const auto [begin, end] : bytes[block].runs()) from[block].copy(&to[block][begin], end - begin, begin);
  }
  return to;
}

}  // namespace

Experiments::Experiments(Reference& reference, const Case& subject, const Outcome& outcome, bool may_narrow,
                         std::uint64_t most)
    : reference_(reference),
      subject_(subject),
      outcome_(outcome),
      limits_(subject.step.command, outcome.executable->recipe),
      may_narrow_(may_narrow),
      most_(most) {
  Variation unfused = kUnfused;
  unfused.limits = limits_;
  Trial first = reference_.run(subject_, outcome_, {.variation = unfused, .layout = outcome_.layout});
  kernel_ = first.observations;
  if (!has(abi::variation::Operation::atomic)) {
    unfused_ = std::move(first.results);
    return;
  }
  // Groups that wait for later ones end only if they overlap.
  usual_order_ = Order();
  if (run({}).observations.is_abandoned) usual_order_.reset();
}

Trial Experiments::run(Variation variation, std::optional<Order> order) {
  ++count_;
  variation.limits = limits_;
  variation.most_iterations = 16 * kernel_.iterations + (std::uint64_t{1} << (order ? 24 : 20));
  Trial trial = reference_.run(subject_, outcome_,
                               {variation, order ? order : usual_order_, outcome_.layout, focus_ ? &*focus_ : nullptr});
  if (focus_) trial.results = with_bytes_of(trial.results, focus_->bytes, outcome_.after);
  has_left_a_range_ |= trial.observations.has_left_a_range;
  return trial;
}

bool Experiments::is_worth_narrowing() const {
  const trace::Launch& launch = subject_.step.command.launch;
  return may_narrow_ && !unfused_.empty() && launch.work_items() + kernel_.iterations >= kLeastWorkToNarrow;
}

void Experiments::narrow(std::vector<Runs> bytes) {
  std::optional<Focus> focus = outcome_.writers.focus_on(std::move(bytes));
  if (!focus || focus->units.empty() || focus->units.size() > outcome_.writers.units_in_launch() / 2) return;
  if (std::exchange(focus_, std::move(focus))) return;
  // Where a value is stored may depend on rounding too, and then others may be the writers.
  if (run(kUnfused).results == with_bytes_of(unfused_, focus_->bytes, outcome_.after)) return;
  focus_.reset();
  may_narrow_ = false;
}

std::vector<Order> Experiments::orders() const {
  using enum Order::Groups;
  std::uint64_t bytes = 1;
  for (std::size_t block = 0; block < outcome_.after.size(); ++block) {
    const Usage& usage = outcome_.usage[block];
    if (!usage.written.empty() || !usage.atomic.empty()) bytes += outcome_.after[block].size();
  }
  const auto atomics = static_cast<double>(kernel_.atomics + 1);
  const double group_turns = std::min(0.5, kGroupTurnsInRun / atomics);
  const double item_turns = std::min(1.0, kItemTurnsInRun / atomics);

  // As a processor runs them, as a GPU does, and each of those backwards. The seed 3 reverses the work-items.
  std::vector<Order> orders = {
      {}, {.item_turns = item_turns}, {.seed = 3, .groups = descending}, {.overlap = 2, .group_turns = group_turns}};
  for (Order& order : orders) order.most_operands = std::min<std::uint64_t>(2 * kernel_.atomics + 4096, kMostOperands);
  std::mt19937_64 chance;
  while (orders.size() < std::clamp(kBytesForOrders / bytes, kFewestOrders, kMostOrders)) {
    constexpr std::array<unsigned, 4> kOverlaps = {1, 16, 1, 3};
    const std::size_t number = orders.size();
    orders.push_back({.seed = chance() / 6 * 3 + 1,
                      .groups = number % 8 == 7 ? ascending : shuffled,
                      .overlap = kOverlaps[number % kOverlaps.size()],
                      .group_turns = group_turns,
                      .item_turns = item_turns * static_cast<double>(number % 3) / 2});
  }
  return orders;
}

}  // namespace refcl::oracle
