#include "oracle/judge/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace refcl::oracle {
namespace {

using abi::variation::Operation;
using trace::Sizes;

// Work is counted in work-items and iterations, and a run costs this much before it has any.
constexpr std::uint64_t kWorkOfRun = 1 << 14;
constexpr std::uint64_t kMostWork = std::uint64_t{1} << 27;
constexpr std::uint64_t kFewestRuns = 64;
constexpr std::size_t kMostInvestigations = 16;

std::uint64_t product(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

// Those that divide the global size, or the others. Drivers like powers of two and large groups, so those come first.
std::vector<Sizes> local_sizes(const trace::Launch& launch, bool divide) {
  const std::uint64_t room = std::clamp<std::uint64_t>(launch.max_group_size, 1, kLargestGroup);
  std::vector<Sizes> sizes = {{1, 1, 1}};
  for (cl_uint d = 0; d < launch.dimensions; ++d) {
    for (std::size_t known = sizes.size(), index = 0; index < known; ++index) {
      Sizes size = sizes[index];
      for (size[d] = 2; product(size) <= room && size[d] <= launch.global[d]; ++size[d]) {
        if (!divide || launch.global[d] % size[d] == 0) sizes.push_back(size);
      }
    }
  }
  std::erase_if(sizes, [&](const Sizes& size) {
    bool divides = true;
    for (cl_uint d = 0; d < launch.dimensions; ++d) divides &= launch.global[d] % size[d] == 0;
    return divides != divide;
  });
  std::ranges::sort(sizes, std::greater(), [](const Sizes& size) {
    return std::tuple(product(size) == 1, std::has_single_bit(product(size)), product(size), size);
  });
  return sizes;
}

class Search {
 public:
  Search(Reference& reference, const Case& subject, Outcome& outcome, const Inquiry& inquiry, Investigation first)
      : reference_(reference),
        subject_(subject),
        launch_(subject.step.command.launch),
        outcome_(outcome),
        inquiry_{.tolerance = inquiry.tolerance},
        best_(std::move(first)),
        kernel_(best_.kernel),
        first_layout_(outcome.layout),
        outputs_(outputs_of(subject.step.command, outcome.parameters)),
        recorded_(subject.after),
        varying_(recorded_.size()) {
    std::uint64_t work = kWorkOfRun + kernel_.iterations + launch_.work_items();
    for (const std::string& block : outcome.after) work += block.size() / 16;
    runs_left_ = std::max(kMostWork / work, kFewestRuns);
    seen_.insert(hash_of(outcome.after));
  }

  void run() {
    search(layouts(true));
    if (!best_.allows_all() && outcome_.may_choose_groups && !outcome_.needs_uniform_groups) search(layouts(false));
    if (best_.wrong() == 0) return;
    if (faulty_) {
      outcome_ = reference_.check(subject_, *faulty_);
    } else if (!is_complete_) {
      inquiry_.open_to_layout = varying_;
    }
  }

  Investigation conclude(bool is_exhaustive) {
    inquiry_.is_exhaustive = is_exhaustive;
    inquiry_.may_experiment = outcome_.findings.empty();
    if (is_exhaustive || !inquiry_.open_to_layout.empty() || !outcome_.findings.empty())
      best_ = investigate(reference_, subject_, outcome_, inquiry_);
    if (is_exhaustive) widen_expectations();
    best_.experiments += runs_;
    best_.kernel = kernel_;
    if (outcome_.layout == first_layout_) return std::move(best_);
    const bool has_other_groups = outcome_.layout.local != first_layout_.local;
    best_.reasons.insert(best_.reasons.begin(), has_other_groups ? Freedom::local_size : Freedom::sub_groups);
    return std::move(best_);
  }

 private:
  struct Candidate {
    Layout layout;
    std::pair<std::uint64_t, std::uint64_t> distance;  // the elements that differ by more than rounding, and at all
    std::uint64_t turn;                                // in the survey
  };

  bool has(Operation operation) const { return (kernel_.operations & bit(operation)) != 0; }

  // Sub-groups are runs of work-items, of the size that the driver reported. Some drivers end one with each row.
  void add_layouts(const Sizes& local, std::vector<Layout>& layouts) {
    const std::uint64_t size = launch_.sub_group_size;
    layouts.push_back({local, size});
    if (!has(Operation::sub_group)) return;
    if (size == 0) {
      is_complete_ = false;
      for (std::uint64_t guess = 1; guess < 2 * product(local) && guess <= 64; guess *= 2)
        layouts.push_back({local, guess});
      layouts.push_back({local, local[0]});
    } else if (product(local) != local[0] && local[0] < size) {
      layouts.push_back({local, local[0], std::min(size, product(local))});
      if (size > product(local)) layouts.push_back({local, local[0], size});
      if (outcome_.may_choose_groups) layouts.push_back({local, local[0]});
    } else if (product(local) != local[0] && local[0] % size != 0) {
      // refcl cannot put a short sub-group at the end of each row. These show which bytes that would change.
      is_complete_ = false;
      layouts.insert(layouts.end(), {{local, local[0], size}, {local, local[0] % size, size}});
    } else if (product(local) < size) {
      layouts.push_back({local, size, size});
    }
  }

  std::vector<Layout> layouts(bool are_uniform) {
    std::vector<Layout> layouts;
    for (const Sizes& local :
         outcome_.may_choose_groups ? local_sizes(launch_, are_uniform) : std::vector{first_layout_.local})
      add_layouts(local, layouts);
    std::erase(layouts, first_layout_);
    return layouts;
  }

  static std::size_t hash_of(const trace::Snapshot& results) {
    std::size_t hash = 0;
    for (const std::string& block : results) hash = 31 * hash + std::hash<std::string>()(block);
    return hash;
  }

  Trial run(const Layout& layout) {
    ++runs_;
    // With small groups, a loop over a group's share of the work runs once for each work-item of a large one.
    const Variation variation = {.most_iterations = kLargestGroup * (kernel_.iterations + kWorkOfRun)};
    return reference_.run(subject_, outcome_, {.variation = variation, .layout = layout});
  }

  Candidate measure(const Layout& layout, const trace::Snapshot& results) {
    Candidate candidate = {layout, {}, runs_};
    for (const Output& output : outputs_) {
      const ElementType& type = output.type;
      const std::string_view own = output.in(results);
      const std::string_view best = output.in(outcome_.after);
      const std::string_view found = recorded_[output.block].empty() ? own : output.in(recorded_);
      if (own == found && own == best) continue;
      Runs changed;
      for (std::uint64_t index = 0; index < output.count(); ++index) {
        const std::uint64_t bits = type.bits_at(own, index);
        const std::uint64_t at = output.offset + index * type.size;
        if (bits != type.bits_at(best, index)) changed.append(at, at + type.size);
        if (bits == type.bits_at(found, index)) continue;
        const long double value = type.value(bits);
        const bool is_close = std::abs(value - type.value(type.bits_at(found, index))) <= std::abs(value) / 1024;
        candidate.distance.first += is_close && (type.is_real() || output.is_opaque) ? 0 : 1;
        ++candidate.distance.second;
      }
      varying_[output.block] = varying_[output.block] | changed;
    }
    return candidate;
  }

  // One of each set of layouts that give the same results, the nearest to the driver's first.
  std::vector<Candidate> survey(const std::vector<Layout>& layouts) {
    std::vector<Candidate> candidates;
    for (const Layout& layout : layouts) {
      if (runs_left_ == 0) {
        is_complete_ = false;
        break;
      }
      --runs_left_;
      const Trial trial = run(layout);
      if (trial.observations.is_abandoned) is_complete_ = false;
      if (trial.has_left_bounds && !faulty_) faulty_ = layout;
      if (trial.observations.is_abandoned || trial.has_left_bounds || !seen_.insert(hash_of(trial.results)).second)
        continue;
      if (candidates.emplace_back(measure(layout, trial.results)).distance.second == 0) break;
    }
    std::ranges::sort(candidates, {}, [](const Candidate& one) { return std::pair(one.distance, one.turn); });
    return candidates;
  }

  void search(const std::vector<Layout>& layouts) {
    const auto gravity = [](const Investigation& investigation) {
      return std::tuple(investigation.wrong(), investigation.count(Excuse::undefined), investigation.not_judged());
    };
    const std::vector<Candidate> candidates = survey(layouts);
    for (std::size_t rank = 0; rank < candidates.size() && !best_.allows_all(); ++rank) {
      // The rest are further from the driver's results, which says nothing if those also depend on an order.
      if (rank == kMostInvestigations) {
        if (has(Operation::atomic)) is_complete_ = false;
        return;
      }
      Outcome outcome = reference_.check(subject_, candidates[rank].layout);
      if (!outcome.findings.empty()) {
        if (!faulty_ || candidates[rank].distance.first == 0) faulty_ = candidates[rank].layout;
        continue;
      }
      Investigation investigation = investigate(reference_, subject_, outcome, inquiry_);
      runs_ += investigation.experiments;
      if (gravity(investigation) >= gravity(best_)) continue;
      best_ = std::move(investigation);
      outcome_ = std::move(outcome);
    }
  }

  // A reproducer leaves the layout to the driver too.
  void widen_expectations() {
    std::vector<Layout> others = layouts(true);
    others.resize(std::min<std::size_t>(others.size(), kFewestRuns));
    others.push_back(first_layout_);
    for (const Layout& layout : others) {
      const trace::Snapshot results = run(layout).results;
      for (Expectation& expectation : best_.expectations) {
        const ElementType& type = expectation.type;
        for (std::uint64_t index = 0; index < expectation.reference.size() / type.size; ++index) {
          const std::uint64_t bits = type.bits_at(expectation.output.in(results), index);
          if (!type.is_nan(bits)) expectation.widen(index, {type.rank(bits), type.rank(bits)});
        }
      }
    }
  }

  Reference& reference_;
  const Case& subject_;
  const trace::Launch& launch_;
  Outcome& outcome_;  // of the best layout so far
  Inquiry inquiry_;
  Investigation best_;
  const Observations kernel_;
  const Layout first_layout_;
  const std::vector<Output> outputs_;
  const trace::Snapshot& recorded_;
  std::vector<Runs> varying_;  // by block: the bytes that a layout has changed
  std::set<std::size_t> seen_;
  std::optional<Layout> faulty_;
  bool is_complete_ = true;
  std::uint64_t runs_left_ = 0;
  std::uint64_t runs_ = 0;
};

}  // namespace

Investigation investigate_layouts(Reference& reference, const Case& subject, Outcome& outcome, const Inquiry& inquiry) {
  Investigation first = investigate(reference, subject, outcome, inquiry);
  const bool is_open = outcome.may_choose_groups || (first.kernel.operations & bit(Operation::sub_group)) != 0;
  if (!is_open || !inquiry.may_experiment || (first.allows_all() && !inquiry.is_exhaustive)) return first;
  const bool is_explained = first.allows_all();
  Search search(reference, subject, outcome, inquiry, std::move(first));
  if (!is_explained) search.run();
  return search.conclude(inquiry.is_exhaustive);
}

std::string describe(const Layout& layout, const trace::Launch& launch) {
  std::string text =
      fmt::format("a local size of {}", fmt::join(std::span(layout.local).first(launch.dimensions), " by "));
  if (layout.sub_group_size != launch.sub_group_size)
    text += fmt::format(" and sub-groups of {}", layout.sub_group_size);
  return text;
}

}  // namespace refcl::oracle
