// The results of `refcl conform`, and their views: a table, the reasons, totals and JUnit suites.
#pragma once

#include <string>
#include <vector>

#include "cli/conform/cases.hpp"
#include "cli/support/junit.hpp"

namespace refcl::cli {

class Results {
 public:
  // Prints the table's head.
  Results(std::vector<Case> cases, const std::vector<Driver>& drivers);

  // Takes results row by row, and prints each row once it is whole.
  void add(Result result);

  void print_reasons() const;
  void print_totals() const;
  std::vector<JUnitSuite> as_suites() const;
  bool any_failure() const;

 private:
  struct Column {
    std::string label;
    std::vector<Result> results;
  };

  void print_row(std::string_view name, std::string_view basis, const std::vector<std::string>& cells) const;
  std::string cell(Outcome outcome) const;

  std::vector<Case> cases_;
  std::vector<Column> columns_;
  std::size_t added_ = 0;
  std::size_t name_width_;
  bool colour_;
};

}  // namespace refcl::cli
