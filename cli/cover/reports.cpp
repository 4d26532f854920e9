#include "cli/cover/reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/words.hpp"

namespace refcl::cli {
namespace {

struct Tally {
  void add(bool has_run) {
    ++found;
    hit += has_run ? 1 : 0;
  }
  void add(const std::vector<bool>& ways) {
    for (const bool way : ways) add(way);
  }

  // Rounded down, so that 100% means all.
  std::string text() const { return found == 0 ? "-" : fmt::format("{}/{} {:3}%", hit, found, 100 * hit / found); }

  std::size_t found = 0;
  std::size_t hit = 0;
};

class Record {
 public:
  // A name must be the only one of its spelling in the file.
  void add_function(const FunctionPlace& function, bool has_run) {
    const bool is_new = names_.insert(function.name).second;
    const std::string name = is_new ? function.name : fmt::format("{}.{}", function.name, function.place.line);
    declarations_ += fmt::format("FN:{},{}\n", function.place.line, name);
    calls_ += fmt::format("FNDA:{:d},{}\n", has_run, name);
    function_tally_.add(has_run);
  }

  // A branch that was never reached has "-" for each way.
  void add_branch(std::uint32_t line, const std::vector<bool>& ways) {
    const unsigned block = blocks_[line]++;
    const bool was_reached = std::ranges::count(ways, true) != 0;
    for (std::size_t way = 0; way < ways.size(); ++way)
      branches_ += fmt::format("BRDA:{},{},{},{}\n", line, block, way, !was_reached ? '-' : ways[way] ? '1' : '0');
    branch_tally_.add(ways);
  }

  void add_line(std::uint32_t line, bool has_run) {
    lines_ += fmt::format("DA:{},{:d}\n", line, has_run);
    line_tally_.add(has_run);
  }

  std::string text(const std::string& file) const {
    return fmt::format("TN:\nSF:{}\n{}{}FNF:{}\nFNH:{}\n{}BRF:{}\nBRH:{}\n{}LF:{}\nLH:{}\nend_of_record\n", file,
                       declarations_, calls_, function_tally_.found, function_tally_.hit, branches_,
                       branch_tally_.found, branch_tally_.hit, lines_, line_tally_.found, line_tally_.hit);
  }

 private:
  std::set<std::string> names_;
  std::map<std::uint32_t, unsigned> blocks_;  // by line
  std::string declarations_;
  std::string calls_;
  std::string branches_;
  std::string lines_;
  Tally function_tally_;
  Tally branch_tally_;
  Tally line_tally_;
};

std::string short_name(const SourcePlace& place) {
  std::error_code ignored;
  const std::string folder = std::filesystem::current_path(ignored).string() + '/';
  return fmt::format("{}:{}", printable(place.file.substr(place.file.starts_with(folder) ? folder.size() : 0)),
                     place.line);
}

using Row = std::array<std::string, 4>;

Row row_of(const MergedCoverage& coverage, const FunctionPlace& place, const MergedCoverage::Kernel& kernel) {
  // Other kernels may have run the functions that it shares with them.
  const bool was_launched = coverage.functions.at(place);
  Tally lines;
  Tally branches;
  for (const SourcePlace& line : kernel.lines) lines.add(was_launched && coverage.lines.at(line));
  for (const BranchPlace& branch : kernel.branches)
    branches.add(was_launched ? coverage.branches.at(branch) : std::vector<bool>(branch.way_count));
  return {printable(place.name), lines.text(), branches.text(),
          short_name(place.place) + (was_launched ? "" : ", never launched")};
}

}  // namespace

bool can_be_reported(const std::string& file) {
  std::error_code ignored;
  return file.starts_with('/') && file.find_first_of("\r\n") == std::string::npos &&
         std::filesystem::is_regular_file(file, ignored);
}

std::string to_lcov(const MergedCoverage& coverage) {
  std::map<std::string, Record> records;
  for (const auto& [function, has_run] : coverage.functions)
    records[function.place.file].add_function(function, has_run);
  for (const auto& [branch, ways] : coverage.branches) records[branch.place.file].add_branch(branch.place.line, ways);
  for (const auto& [place, has_run] : coverage.lines) records[place.file].add_line(place.line, has_run);
  std::string text;
  for (const auto& [file, record] : records) text += can_be_reported(file) ? record.text(file) : "";
  return text;
}

std::string to_table(const MergedCoverage& coverage) {
  std::vector<Row> rows = {{"kernel", "lines", "branches", "source"}};
  for (const auto& [place, kernel] : coverage.kernels) rows.push_back(row_of(coverage, place, kernel));
  Tally lines;
  Tally branches;
  for (const auto& [place, has_run] : coverage.lines) lines.add(has_run);
  for (const auto& [place, ways] : coverage.branches) branches.add(ways);
  rows.push_back({"total", lines.text(), branches.text(), ""});

  std::array<std::size_t, 3> widths = {};
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text = "coverage of " + counted(coverage.kernels.size(), "kernel");
  for (const auto& [name, line_text, branch_text, source] : rows) {
    text += fmt::format("\n  {:<{}}  {:>{}}  {:>{}}{}{}", name, widths[0], line_text, widths[1], branch_text, widths[2],
                        source.empty() ? "" : "  ", source);
  }
  return text;
}

}  // namespace refcl::cli
