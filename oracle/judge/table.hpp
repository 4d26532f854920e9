// Records whose places depend on the order of atomics, such as the entries of a queue. Every legal run has the same
// records, so a run can be compared with refcl's once its records are put in refcl's order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "oracle/replay/outputs.hpp"

namespace refcl::oracle {

// The bytes of a run, by block.
using RunView = std::vector<std::string_view>;

class Table {
 public:
  struct Cell {
    std::size_t block;
    std::uint64_t offset;
  };

  // Each of these takes legal runs, of which the first is refcl's own.

  // The widest records that are the same in all runs, among the `movable` elements of an output.
  static std::optional<Table> find(const Output& output, const std::vector<bool>& movable,
                                   std::span<const RunView> runs);
  // One column of single elements, whether or not they are the same in all runs.
  static Table of_elements(const Output& output, const std::vector<bool>& movable);
  bool is_same_in(std::span<const RunView> runs) const;
  // Takes the other's columns if the rows of both move together, as parallel arrays do.
  bool join(const Table& other, std::span<const RunView> runs);
  // Takes the other's rows if they have the same form.
  bool append(const Table& other);

  // Learns from the runs between which rows records move, and which records stay together.
  void learn_moves(std::span<const RunView> runs);

  // Puts the records in the reference's order. With `is_exact`, a record that is not wrong has the same bits there.
  // Returns the cells of the records that were in a place to which no legal run has shown a way.
  std::vector<Cell> align(std::vector<std::string>& run, const RunView& reference, bool is_exact) const;

  const std::vector<Cell>& cells() const { return cells_; }

 private:
  using Rows = std::vector<std::size_t>;

  std::size_t row_count() const { return cells_.size() / types_.size(); }
  std::uint64_t bits_at(const RunView& run, std::size_t row, std::size_t column) const;
  std::uint64_t hash_of_row(const RunView& run, std::size_t row) const;
  std::uint64_t fingerprint(const RunView& run) const;
  // For each row of the reference, the row of the run that has its record.
  Rows match(const RunView& run, const RunView& reference, bool is_exact) const;
  void learn_neighbourhoods(std::span<const RunView> runs, std::size_t first_late);
  void learn_followers(std::span<const RunView> runs, std::size_t first_late);
  // `partners` is from `match`.
  bool is_followed_by_next(const RunView& run, const Rows& partners, std::size_t row) const;
  void sort(Rows& rows, const RunView& run, std::span<const std::size_t> columns) const;

  std::vector<ElementType> types_;  // by column
  std::vector<Cell> cells_;         // row by row
  Rows leaders_;                    // of the reference: in every run, their records are followed by the same ones
  Rows neighbourhoods_;             // by row: the same number for rows between which records move
  std::size_t late_moves_ = 0;      // between neighbourhoods, that only the last runs have shown
};

}  // namespace refcl::oracle
