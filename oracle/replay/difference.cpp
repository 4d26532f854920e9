#include "oracle/replay/difference.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace refcl::oracle {
namespace {

using Cell = Picture::Cell;

constexpr std::uint64_t kMostColumns = 128;
constexpr std::uint64_t kMostRows = 96;
constexpr std::uint64_t kWrappedColumns = 64;
constexpr std::uint64_t kWrappedRows = 16;

std::uint64_t divide_up(std::uint64_t size, std::uint64_t part) { return (size + part - 1) / part; }

// An output without rows is wrapped like text.
class Painter {
 public:
  Painter(const Output& output, Picture& picture) : picture_(picture) {
    const std::uint64_t count = output.count();
    if (output.row_length != 0) {
      picture.row_length = output.row_length;
      const std::uint64_t width = divide_up(output.row_length, output.lanes);
      cell_height_ = std::max(divide_up(width, kMostColumns), divide_up(count / output.row_length, kMostRows));
      cell_width_ = std::min(cell_height_, divide_up(width, kWrappedRows)) * output.lanes;
    } else {
      cell_width_ = divide_up(count, kWrappedColumns * kWrappedRows);
      picture.row_length = std::min(count, cell_width_ * kWrappedColumns);
    }
    picture.columns = divide_up(picture.row_length, cell_width_);
    picture.cells.resize(picture.columns * divide_up(divide_up(count, picture.row_length), cell_height_));
  }

  void paint(std::uint64_t index, Cell colour) {
    const std::uint64_t row = index / picture_.row_length / cell_height_;
    Cell& cell = picture_.cells[row * picture_.columns + index % picture_.row_length / cell_width_];
    cell = std::max(cell, colour);
  }

 private:
  Picture& picture_;
  std::uint64_t cell_width_ = 1;
  std::uint64_t cell_height_ = 1;
};

}  // namespace

Standing Difference::standing() const {
  for (const Standing standing : {Standing::wrong, Standing::undefined, Standing::not_judged}) {
    if (of(standing) != 0) return standing;
  }
  return Standing::allowed;
}

std::optional<Difference> find_difference(const Output& output, std::string_view expected, std::string_view found,
                                          const std::function<Standing(std::uint64_t index)>& standing_of) {
  if (expected == found) return std::nullopt;
  const ElementType& type = output.type;
  Difference difference = {.output = output.whole ? *output.whole : output};
  Painter painter(difference.output, difference.picture);
  for (std::uint64_t index = 0; (index = type.next_difference(expected, found, index)) < output.count(); ++index) {
    Difference::Element element = {output.skipped + index, type.bits_at(expected, index), type.bits_at(found, index)};
    if (output.is_padding(index)) continue;
    const std::uint64_t a = type.rank(element.expected);
    const std::uint64_t b = type.rank(element.found);
    element.distance =
        type.is_nan(element.expected) && type.is_nan(element.found) ? 0 : std::max(a, b) - std::min(a, b);
    const Standing standing = standing_of(index);
    const Standing gravest = difference.standing();
    painter.paint(element.index, standing == Standing::allowed      ? Cell::explained
                                 : standing == Standing::not_judged ? Cell::not_judged
                                                                    : Cell::unexplained);
    if (++difference.count == 1 || standing > gravest) difference.first = difference.worst = element;
    if (standing >= gravest && element.distance > difference.worst.distance) difference.worst = element;
    ++difference.by_standing[static_cast<std::size_t>(standing)];
  }
  return difference.count != 0 ? std::optional(std::move(difference)) : std::nullopt;
}

std::vector<std::string> describe(const Difference& difference, std::string_view finder, std::string_view expecter) {
  const Output& output = difference.output;
  const ElementType& type = output.type;
  const bool is_word = output.is_opaque && type.size > 1;
  const auto text = [&](std::uint64_t bits) { return is_word ? fmt::format("{:#010x}", bits) : type.text(bits); };
  const auto element = [&](std::string_view which, const Difference::Element& at) {
    std::string line = fmt::format("  {}: {} is {} {} and {} {}", which, output.place(at.index), text(at.found), finder,
                                   text(at.expected), expecter);
    if (type.is_real() && !type.is_nan(at.found) && !type.is_nan(at.expected))
      line += fmt::format(", {} ULP apart", at.distance);
    return line;
  };
  const std::string_view noun = is_word ? "word" : output.argument || output.image.type != 0 ? type.name() : "byte";
  std::vector<std::string> lines = {fmt::format("{}: {} of {} differ{}", output.label, difference.count,
                                                counted(output.count(), noun), difference.count == 1 ? "s" : "")};
  for (const auto& [standing, words] : {std::pair(Standing::wrong, "by more than is allowed"),
                                        std::pair(Standing::undefined, "where the result is undefined"),
                                        std::pair(Standing::not_judged, "where refcl cannot tell what is allowed")}) {
    if (difference.of(standing) != 0 && difference.of(standing) != difference.count)
      lines[0] += fmt::format(", {} of them {}", difference.of(standing), words);
  }
  const bool is_one = difference.first.index == difference.worst.index;
  lines.push_back(element(is_one ? "first and worst" : "first", difference.first));
  if (!is_one) lines.push_back(element("worst", difference.worst));
  return lines;
}

}  // namespace refcl::oracle
