// Holds the driver's results against refcl's and against those of experiments, all in one form: without the bytes that
// have no value, and with the records that atomics place in refcl's order.
#pragma once

#include <deque>

#include "oracle/judge/evidence.hpp"
#include "oracle/judge/investigation.hpp"
#include "oracle/judge/orders.hpp"

namespace refcl::oracle {

class Comparison {
 public:
  // With `is_exhaustive`, every output gets evidence, and every experiment is wanted.
  Comparison(const Case& subject, const Outcome& outcome, const Tolerance& tolerance, bool is_exhaustive);

  // Before any other experiment. The two series are those of Orders::Series, without refcl's own run.
  void keep_order(Trial trial, bool is_legal);
  void study_orders(std::vector<bool> is_exact);
  // Whether an order has changed the results.
  bool has_moved() const { return has_moved_; }
  bool has_sums() const;

  // An experiment with `is_of_sums` tells only of the elements whose rounding depends on the order.
  void add(trace::Snapshot results, Sample sample, std::optional<Freedom> freedom, bool is_of_sums = false);
  // Takes refcl's results as a legal run, after a change to each of their elements.
  void add_changed(Freedom freedom,
                   const std::function<std::uint64_t(const Output&, std::uint64_t index, std::uint64_t bits)>& change);

  void excuse(Excuse excuse, const std::function<bool(const Output&, std::uint64_t index)>& applies);
  void excuse_written(Excuse excuse);
  void excuse_changes(trace::Snapshot before, trace::Snapshot after, Excuse excuse);

  // The elements that have not been shown to be allowed, and by block all the bytes that bear on them.
  std::uint64_t count_unexplained() const;
  std::vector<Runs> unexplained_bytes() const;
  // Whether there is one that is not merely just outside its range, so that no count of outliers could allow it.
  bool has_distant_element() const;

  bool needs_explanation() const;
  bool needs_proof() const;
  bool is_sampled() const;
  bool wants_more_samples() const;

  // After the last experiment. Outliers can be counted only if all experiments were of the whole launch.
  Investigation conclude(bool counts_outliers = true);

 private:
  struct Entry {
    std::size_t output;  // its place in `outputs_`
    Evidence evidence;
  };

  void gather_evidence();
  void weigh_open_elements();
  void normalize(trace::Snapshot& results) const;
  void conclude(std::size_t output, Evidence* evidence, Investigation& investigation) const;
  std::uint64_t note_misplaced(const Output& output, std::vector<Standing>& standings) const;
  Expectation expectation_of(const Entry& entry) const;
  std::vector<Freedom> reasons() const;

  const Outcome& outcome_;
  const Tolerance tolerance_;
  const bool is_exhaustive_;
  const std::vector<Output> outputs_;
  std::vector<Runs> ignored_;  // by block: the bytes that have no value
  std::vector<Runs> blurred_;  // those that the launch wrote without giving them one, which move with their records
  trace::Snapshot recorded_;   // the driver's results
  trace::Snapshot expected_;
  trace::Snapshot found_;

  std::deque<trace::Snapshot> kept_;  // what `series_` points into
  Orders::Series series_;
  std::optional<Orders> orders_;
  bool has_moved_ = false;
  std::vector<Table::Cell> misplaced_;

  std::list<Entry> entries_;
  std::uint32_t freedoms_ = 0;  // that explained something before there was evidence
};

}  // namespace refcl::oracle
