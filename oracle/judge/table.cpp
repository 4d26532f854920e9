#include "oracle/judge/table.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace refcl::oracle {
namespace {

constexpr std::uint64_t kWidestRecord = 16;

std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x632be59bd9b4e019;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return bits ^ bits >> 29;
}

// Any order serves exact values, but rounded ones keep their places only in that of floats.
ElementType sorting_type(const Output& output) {
  return output.is_opaque && output.type.size == 4 ? ElementType{ElementType::Kind::real, 4} : output.type;
}

std::vector<std::size_t> first_numbers(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

Table Table::of_elements(const Output& output, const std::vector<bool>& movable) {
  Table table;
  table.types_ = {sorting_type(output)};
  for (std::uint64_t index = 0; index < movable.size(); ++index) {
    if (movable[index]) table.cells_.push_back({output.block, output.offset + index * output.type.size});
  }
  return table;
}

std::optional<Table> Table::find(const Output& output, const std::vector<bool>& movable,
                                 std::span<const RunView> runs) {
  Table best = of_elements(output, movable);
  if (!best.is_same_in(runs)) return std::nullopt;
  const std::size_t elements = best.cells_.size();
  // The records may follow a header, so each start is tried.
  for (std::uint64_t width = 2; width <= kWidestRecord; ++width) {
    for (std::uint64_t start = 0; start < width && width % best.types_.size() == 0; ++start) {
      Table table;
      table.types_.assign(width, sorting_type(output));
      std::size_t covered = 0;
      for (std::uint64_t first = start; first + width <= movable.size(); first += width) {
        const auto count = std::count(movable.begin() + static_cast<std::ptrdiff_t>(first),
                                      movable.begin() + static_cast<std::ptrdiff_t>(first + width), true);
        covered += count;
        for (std::uint64_t index = first; count != 0 && index < first + width; ++index)
          table.cells_.push_back({output.block, output.offset + index * output.type.size});
      }
      if (table.row_count() < 2 || covered + start < elements || !table.is_same_in(runs)) continue;
      best = std::move(table);
      break;
    }
  }
  return best;
}

std::uint64_t Table::bits_at(const RunView& run, std::size_t row, std::size_t column) const {
  const Cell& cell = cells_[row * types_.size() + column];
  return types_[column].bits_at(run[cell.block].substr(cell.offset), 0);
}

std::uint64_t Table::hash_of_row(const RunView& run, std::size_t row) const {
  std::uint64_t hash = 0;
  for (std::size_t column = 0; column < types_.size(); ++column) hash = scramble(hash ^ bits_at(run, row, column));
  return hash;
}

std::uint64_t Table::fingerprint(const RunView& run) const {
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < row_count(); ++row) sum += hash_of_row(run, row);
  return sum;
}

bool Table::is_same_in(std::span<const RunView> runs) const {
  const std::uint64_t first = fingerprint(runs.front());
  // The last runs are the most disorderly.
  return std::all_of(runs.rbegin(), runs.rend() - 1, [&](const RunView& run) { return fingerprint(run) == first; });
}

bool Table::join(const Table& other, std::span<const RunView> runs) {
  if (other.row_count() != row_count()) return false;
  Table joint;
  joint.types_ = types_;
  joint.types_.insert(joint.types_.end(), other.types_.begin(), other.types_.end());
  for (std::size_t row = 0; row < row_count(); ++row) {
    for (const Table* part : {static_cast<const Table*>(this), &other})
      std::copy_n(&part->cells_[row * part->types_.size()], part->types_.size(), std::back_inserter(joint.cells_));
  }
  if (!joint.is_same_in(runs)) return false;
  *this = std::move(joint);
  return true;
}

bool Table::append(const Table& other) {
  if (!std::ranges::equal(types_, other.types_, {}, &ElementType::size, &ElementType::size)) return false;
  cells_.insert(cells_.end(), other.cells_.begin(), other.cells_.end());
  return true;
}

void Table::sort(Rows& rows, const RunView& run, std::span<const std::size_t> columns) const {
  std::ranges::sort(rows, [&](std::size_t one, std::size_t other) {
    for (const std::size_t column : columns) {
      const std::uint64_t a = types_[column].rank(bits_at(run, one, column));
      const std::uint64_t b = types_[column].rank(bits_at(run, other, column));
      if (a != b) return a < b;
    }
    return one < other;
  });
}

Table::Rows Table::match(const RunView& run, const RunView& reference, bool is_exact) const {
  Rows partners = first_numbers(row_count());
  Rows own;
  Rows wanted;
  for (std::size_t row = 0; row < row_count(); ++row) {
    if (is_exact && hash_of_row(run, row) == hash_of_row(reference, row)) continue;
    own.push_back(row);
    wanted.push_back(row);
  }
  if (is_exact) {
    std::unordered_multimap<std::uint64_t, std::size_t> spare;
    for (const std::size_t row : own) spare.emplace(hash_of_row(run, row), row);
    std::erase_if(wanted, [&](std::size_t row) {
      const auto equal = spare.find(hash_of_row(reference, row));
      if (equal == spare.end()) return false;
      partners[row] = equal->second;
      spare.erase(equal);
      return true;
    });
    own.clear();
    for (const auto& [hash, row] : spare) own.push_back(row);
    std::ranges::sort(own);
  }

  // The rest are paired in sorted order. Columns with the same values on both sides are not rounded, and go first.
  const auto sum_of = [&](const Rows& rows, const RunView& bytes, std::size_t column) {
    std::uint64_t sum = 0;
    for (const std::size_t row : rows) sum += scramble(bits_at(bytes, row, column));
    return sum;
  };
  std::vector<std::size_t> columns;
  std::vector<std::size_t> rounded;
  for (std::size_t column = 0; column < types_.size(); ++column)
    (sum_of(own, run, column) == sum_of(wanted, reference, column) ? columns : rounded).push_back(column);
  columns.insert(columns.end(), rounded.begin(), rounded.end());
  sort(own, run, columns);
  sort(wanted, reference, columns);
  for (std::size_t at = 0; at < wanted.size(); ++at) partners[wanted[at]] = own[at];
  return partners;
}

// What the last third of the runs still changes may be chance.
void Table::learn_moves(std::span<const RunView> runs) {
  const std::size_t first_late = runs.size() - runs.size() / 3;
  learn_neighbourhoods(runs, first_late);
  learn_followers(runs, first_late);
}

void Table::learn_neighbourhoods(std::span<const RunView> runs, std::size_t first_late) {
  Rows parents = first_numbers(row_count());
  const auto root_of = [&](std::size_t row) {
    while (parents[row] != row) row = parents[row] = parents[parents[row]];
    return row;
  };
  std::unordered_map<std::uint64_t, std::size_t> first_places;  // of each record
  for (std::size_t number = 0; number < runs.size(); ++number) {
    for (std::size_t row = 0; row < row_count(); ++row) {
      const std::size_t first = root_of(first_places.try_emplace(hash_of_row(runs[number], row), row).first->second);
      if (number >= first_late && root_of(row) != first) ++late_moves_;
      parents[root_of(row)] = first;
    }
  }
  neighbourhoods_.resize(row_count());
  for (std::size_t row = 0; row < row_count(); ++row) neighbourhoods_[row] = root_of(row);
}

// Equal records cannot be told apart, so only those that occur once are followed.
void Table::learn_followers(std::span<const RunView> runs, std::size_t first_late) {
  std::unordered_map<std::uint64_t, std::size_t> counts;
  for (std::size_t row = 0; row < row_count(); ++row) ++counts[hash_of_row(runs.front(), row)];
  for (std::size_t row = 0; row + 1 < row_count(); ++row) {
    if (counts[hash_of_row(runs.front(), row)] == 1) leaders_.push_back(row);
  }
  for (std::size_t number = 1; number < runs.size() && !leaders_.empty(); ++number) {
    const Rows partners = match(runs[number], runs.front(), true);
    const auto is_parted = [&](std::size_t row) { return !is_followed_by_next(runs[number], partners, row); };
    if (std::erase_if(leaders_, is_parted) != 0 && number >= first_late) leaders_.clear();
  }
}

bool Table::is_followed_by_next(const RunView& run, const Rows& partners, std::size_t row) const {
  return partners[row] + 1 < row_count() && hash_of_row(run, partners[row] + 1) == hash_of_row(run, partners[row + 1]);
}

std::vector<Table::Cell> Table::align(std::vector<std::string>& run, const RunView& reference, bool is_exact) const {
  const RunView view(run.begin(), run.end());
  const Rows partners = match(view, reference, is_exact);
  const std::size_t width = types_.size();
  std::vector<std::uint64_t> bits(cells_.size());
  for (std::size_t at = 0; at < cells_.size(); ++at) bits[at] = bits_at(view, partners[at / width], at % width);

  Rows strays;
  for (std::size_t row = 0; row < row_count(); ++row) {
    if (neighbourhoods_[partners[row]] != neighbourhoods_[row]) strays.push_back(row);
  }
  // The run is one more sample, and each new way moves two records.
  if (strays.size() <= 4 * late_moves_) strays.clear();
  if (is_exact && strays.empty()) {
    std::ranges::copy_if(leaders_, std::back_inserter(strays),
                         [&](std::size_t row) { return !is_followed_by_next(view, partners, row); });
  }
  std::vector<Cell> misplaced;
  for (const std::size_t row : strays) std::copy_n(&cells_[row * width], width, std::back_inserter(misplaced));

  for (std::size_t at = 0; at < cells_.size(); ++at)
    std::memcpy(&run[cells_[at].block][cells_[at].offset], &bits[at], types_[at % width].size);
  return misplaced;
}

}  // namespace refcl::oracle
