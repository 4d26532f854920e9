#include "oracle/judge/orders.hpp"

#include <algorithm>
#include <cmath>

namespace refcl::oracle {
namespace {

using abi::check::kOrder;

std::uint64_t bits_of(const RunView& run, const Output& output, std::uint64_t index) {
  return output.type.bits_at(run[output.block].substr(output.offset), index);
}

bool overlaps_another(const Output& output, const std::vector<Output>& outputs) {
  return std::ranges::any_of(outputs, [&](const Output& other) {
    return &other != &output && other.block == output.block && other.offset < output.offset + output.size &&
           output.offset < other.offset + other.size;
  });
}

}  // namespace

Orders::Orders(const std::vector<Output>& outputs, const Outcome& outcome, const Series& runs,
               std::vector<bool> is_exact)
    : outputs_(outputs), runs_(runs), is_exact_(std::move(is_exact)), roles_(outputs.size()) {
  // A linked list keeps its values only together with its heads, so what is left over is tried as one.
  std::optional<Table> pool;
  for (std::size_t number = 0; number < outputs.size(); ++number) {
    const Output& output = outputs[number];
    std::vector<bool> movable = assign_roles(number, outcome);
    if (movable.empty() || overlaps_another(output, outputs)) continue;
    if (std::optional<Table> table = Table::find(output, movable, runs_.legal)) {
      std::ranges::replace(roles_[number], Role::open, Role::marked);
      add_table(*std::move(table));
      continue;
    }
    close_steady_fields(number, movable);
    if (pool) {
      pool->append(Table::of_elements(output, movable));
    } else {
      pool = Table::of_elements(output, movable);
    }
  }
  if (pool && pool->is_same_in(runs_.legal)) tables_.push_back(*std::move(pool));

  for (Table& table : tables_) {
    table.learn_moves(runs_.legal);
    for (const auto [block, offset] : table.cells()) {
      for (std::size_t number = 0; number < outputs.size(); ++number) {
        const Output& output = outputs[number];
        if (output.block == block && offset - output.offset < output.size)
          roles_[number][(offset - output.offset) / output.type.size] = Role::listed;
      }
    }
  }
}

void Orders::add_table(Table table) {
  if (std::ranges::none_of(tables_, [&](Table& known) { return known.join(table, runs_.legal); }))
    tables_.push_back(std::move(table));
}

// Returns the elements between which values may move, or nothing if none has moved by more than rounding.
std::vector<bool> Orders::assign_roles(std::size_t number, const Outcome& outcome) {
  const Output& output = outputs_[number];
  const RunView& reference = runs_.legal.front();
  const auto bytes_of = [&](const RunView& run) { return run[output.block].substr(output.offset, output.size); };
  const bool has_moved =
      std::ranges::any_of(runs_.legal, [&](const RunView& run) { return bytes_of(run) != bytes_of(reference); });
  const bool is_steered = (outcome.steering[output.block] & kOrder) != 0;
  if (!has_moved && !is_steered && outcome.marks[output.block].empty()) return {};

  const Usage& usage = outcome.usage[output.block];
  const Runs stored = usage.written | usage.atomic;
  const auto is_stored = [&](std::uint64_t index) {
    const std::uint64_t at = output.offset + index * output.type.size;
    return !stored.touching(at, at + output.type.size).empty();
  };
  std::vector<Role>& roles = roles_[number];
  roles.resize(output.count());
  bool has_open = false;
  bool moves_unmarked = false;
  bool moves_unstored = false;
  for (std::uint64_t index = 0; index < output.count(); ++index) {
    const bool is_marked = (outcome.marks_of(output, index) & kOrder) != 0;
    if (!has_moved || !moves(output, index)) {
      roles[index] = is_marked || (is_steered && is_stored(index)) ? Role::marked : Role::fixed;
    } else if (moves_by_rounding(output, index)) {
      roles[index] = Role::summed;
    } else {
      roles[index] = Role::open;
      has_open = true;
      moves_unmarked |= !is_marked;
      moves_unstored |= !is_stored(index);
    }
  }
  if (!has_open) return {};

  // The runs are few, so all that is like an element that has moved may move too.
  std::vector<bool> movable(output.count());
  for (std::uint64_t index = 0; index < output.count(); ++index) {
    const bool is_alike =
        moves_unstored || (moves_unmarked && is_stored(index)) || (outcome.marks_of(output, index) & kOrder) != 0;
    if (is_alike && roles[index] != Role::summed) roles[index] = Role::open;
    movable[index] = roles[index] == Role::open;
  }
  return movable;
}

// In an array of records, a field that no order has changed anywhere is not like the fields that nearly always change.
void Orders::close_steady_fields(std::size_t number, std::vector<bool>& movable) {
  constexpr std::uint64_t kWidestRecord = 8;
  constexpr std::uint64_t kFewestRecords = 16;
  const Output& output = outputs_[number];
  std::vector<bool> has_moved(movable.size());
  for (std::uint64_t index = 0; index < movable.size(); ++index)
    has_moved[index] = movable[index] && moves(output, index);
  for (std::uint64_t width = 2; width <= kWidestRecord; ++width) {
    std::vector<std::uint64_t> records(width);
    std::vector<std::uint64_t> moved(width);
    for (std::uint64_t index = 0; index < movable.size(); ++index) {
      records[index % width] += movable[index] ? 1 : 0;
      moved[index % width] += has_moved[index] ? 1 : 0;
    }
    const std::uint64_t most = std::ranges::max(moved);
    if (most < kFewestRecords || 10 * most < 9 * std::ranges::max(records) || std::ranges::min(moved) != 0) continue;
    for (std::uint64_t index = 0; index < movable.size(); ++index) {
      if (!movable[index] || moved[index % width] != 0) continue;
      movable[index] = false;
      roles_[number][index] = Role::marked;
    }
    return;
  }
}

bool Orders::moves(const Output& output, std::uint64_t index) const {
  const std::uint64_t usual = bits_of(runs_.legal.front(), output, index);
  return std::ranges::any_of(runs_.legal, [&](const RunView& run) { return bits_of(run, output, index) != usual; });
}

// Atomics on floats go through integers, so the element is read as a float, or as a part of one.
bool Orders::moves_by_rounding(const Output& output, std::uint64_t index) const {
  if (runs_.rounded.empty()) return false;
  const auto moves_as = [&](unsigned size) {
    const ElementType type = {ElementType::Kind::real, size};
    const std::uint64_t own = index * output.type.size / size;
    if (size < output.type.size || (own + 1) * size > output.size) return false;
    const auto value_in = [&](const RunView& run) {
      return type.value(type.bits_at(run[output.block].substr(output.offset), own));
    };
    const long double usual = value_in(runs_.rounded.front());
    long double reach = 0;
    for (const RunView& run : runs_.rounded) reach = std::max(reach, std::abs(value_in(run) - usual));
    return reach != 0 && std::ranges::all_of(
                             runs_.legal, [&](const RunView& run) { return std::abs(value_in(run) - usual) <= reach; });
  };
  return moves_as(output.type.is_real() ? output.type.size : std::max(output.type.size, 4U));
}

bool Orders::has(Role role) const {
  return std::ranges::any_of(roles_, [&](const auto& roles) { return std::ranges::find(roles, role) != roles.end(); });
}

std::vector<Table::Cell> Orders::align(trace::Snapshot& run) const {
  std::vector<Table::Cell> misplaced;
  for (const Table& table : tables_) {
    const bool is_exact =
        std::ranges::all_of(table.cells(), [&](const Table::Cell& cell) { return is_exact_[cell.block]; });
    std::ranges::move(table.align(run, runs_.legal.front(), is_exact), std::back_inserter(misplaced));
  }
  return misplaced;
}

void Orders::reset(trace::Snapshot& run, std::initializer_list<Role> roles) const {
  for (std::size_t number = 0; number < outputs_.size(); ++number) {
    const Output& output = outputs_[number];
    for (std::uint64_t index = 0; index < output.count(); ++index) {
      if (std::ranges::find(roles, role_of(number, index)) == roles.end()) continue;
      const std::uint64_t at = output.offset + index * output.type.size;
      runs_.legal.front()[output.block].copy(&run[output.block][at], output.type.size, at);
    }
  }
}

bool Orders::has_open_values_of(const RunView& run, const trace::Snapshot& found) const {
  for (std::size_t number = 0; number < outputs_.size(); ++number) {
    const Output& output = outputs_[number];
    for (std::uint64_t index = 0; index < roles_[number].size(); ++index) {
      if (roles_[number][index] == Role::open &&
          bits_of(run, output, index) != output.type.bits_at(output.in(found), index))
        return false;
    }
  }
  return true;
}

std::vector<std::pair<std::uint64_t, Invariant>> Orders::test_open(std::size_t number,
                                                                   const trace::Snapshot& found) const {
  const Output& output = outputs_[number];
  std::vector<std::uint64_t> indices;
  for (std::uint64_t index = 0; index < roles_[number].size(); ++index) {
    if (roles_[number][index] == Role::open) indices.push_back(index);
  }
  if (indices.empty()) return {};
  const auto values_in = [&](const RunView& run) {
    Values values;
    values.reserve(indices.size());
    for (const std::uint64_t index : indices) values.push_back(output.type.rank(bits_of(run, output, index)));
    return values;
  };
  std::vector<Values> legal;
  std::ranges::transform(runs_.legal, std::back_inserter(legal), values_in);
  const Values own = values_in({found.begin(), found.end()});

  Invariant of_all = Invariant::unknown;
  if (std::ranges::any_of(runs_.legal, [&](const RunView& run) { return has_open_values_of(run, found); }))
    of_all = Invariant::kept;
  if (of_all == Invariant::unknown && !output.type.is_real()) of_all = test_allocation(legal, own);
  if (of_all == Invariant::unknown) of_all = test_total(legal, own, output.type);
  const std::vector<Invariant> of_each = of_all == Invariant::unknown
                                             ? test_offers(legal, own, output, indices, runs_.offers)
                                             : std::vector(indices.size(), of_all);
  std::vector<std::pair<std::uint64_t, Invariant>> results;
  for (std::size_t at = 0; at < indices.size(); ++at) {
    // The runs did not vary their rounding, which may break the rule too.
    const bool is_sure = of_each[at] != Invariant::broken || is_exact_[output.block];
    results.emplace_back(indices[at], is_sure ? of_each[at] : Invariant::unknown);
  }
  return results;
}

}  // namespace refcl::oracle
