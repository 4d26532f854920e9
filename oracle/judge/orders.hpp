// What runs in several orders of work-groups and work-items have in common, for a kernel with atomics.
#pragma once

#include "oracle/judge/invariants.hpp"
#include "oracle/judge/table.hpp"

namespace refcl::oracle {

class Orders {
 public:
  enum class Role : std::uint8_t {
    fixed,   // every order gives it the same value
    marked,  // so did all that were tried, but the checker has seen it depend on the order
    summed,  // the order changes only how it is rounded
    listed,  // it is a part of a record whose place varies
    open,    // its value varies in another way
  };

  struct Series {
    std::vector<RunView> legal;  // the first is refcl's own
    // In one order, first as they are, and then with as much error in each addition as another order could bring.
    std::vector<RunView> rounded;
    std::vector<std::vector<Offer>> offers;  // of some of the legal runs
  };

  // `is_exact` says of each block that no freedom in arithmetic changes it. The outputs and the runs must outlive it.
  Orders(const std::vector<Output>& outputs, const Outcome& outcome, const Series& runs, std::vector<bool> is_exact);

  Role role_of(std::size_t output, std::uint64_t index) const {
    return roles_[output].empty() ? Role::fixed : roles_[output][index];
  }
  bool has(Role role) const;

  // Puts the records in refcl's order, and returns the cells of those that no legal run has shown a way to.
  std::vector<Table::Cell> align(trace::Snapshot& run) const;
  // Gives the elements that have one of the roles the values of refcl's run.
  void reset(trace::Snapshot& run, std::initializer_list<Role> roles) const;

  // Whether the driver's run has what all legal runs have in common, for each open element of an output.
  std::vector<std::pair<std::uint64_t, Invariant>> test_open(std::size_t output, const trace::Snapshot& found) const;

 private:
  std::vector<bool> assign_roles(std::size_t output, const Outcome& outcome);
  void close_steady_fields(std::size_t output, std::vector<bool>& movable);
  bool moves(const Output& output, std::uint64_t index) const;
  bool moves_by_rounding(const Output& output, std::uint64_t index) const;
  void add_table(Table table);
  bool has_open_values_of(const RunView& run, const trace::Snapshot& found) const;

  const std::vector<Output>& outputs_;
  const Series& runs_;
  const std::vector<bool> is_exact_;
  std::vector<std::vector<Role>> roles_;  // by output; empty where all are fixed
  std::vector<Table> tables_;
};

}  // namespace refcl::oracle
