// How two results for one output differ.
#pragma once

#include <array>
#include <functional>

#include "oracle/replay/outputs.hpp"
#include "support/words.hpp"

namespace refcl::oracle {

// What is known of an element that differs, from the mildest to the gravest.
enum class Standing : std::uint8_t { allowed, not_judged, undefined, wrong };

// An output at a low resolution. Each cell has the worst of its elements.
struct Picture {
  enum class Cell : std::uint8_t { same, explained, not_judged, unexplained };

  std::uint64_t columns = 0;
  std::uint64_t row_length = 0;  // of the output, in elements
  std::vector<Cell> cells;
};

struct Difference {
  struct Element {
    std::uint64_t index = 0;
    std::uint64_t expected = 0;  // bits
    std::uint64_t found = 0;
    std::uint64_t distance = 0;  // in ULP
  };

  std::uint64_t of(Standing standing) const { return by_standing[static_cast<std::size_t>(standing)]; }
  // The gravest of any element.
  Standing standing() const;

  Output output;
  std::uint64_t count = 0;
  std::array<std::uint64_t, 4> by_standing = {};
  Element first;  // both have the gravest standing
  Element worst;
  Picture picture;
};

// Nothing if they are the same, but for padding.
std::optional<Difference> find_difference(const Output& output, std::string_view expected, std::string_view found,
                                          const std::function<Standing(std::uint64_t index)>& standing_of);

// Lines for people. The two names are of whoever gave the found and the expected values.
std::vector<std::string> describe(const Difference& difference, std::string_view finder, std::string_view expecter);

}  // namespace refcl::oracle
