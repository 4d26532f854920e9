// A suppressions file, in any encoding, is read or refused by its name.
#include "support/findings/suppressions.hpp"

#include <stdexcept>

#include "tests/fuzz/fuzz.hpp"

void refcl::fuzz::try_input(std::string_view input) {
  const std::string path = file_with(input);
  try {
    const Suppressions suppressions = Suppressions::load(path);
    if (!suppressions.covers(FindingKind::data_race, "", 0)) {
      suppressions.covers(FindingKind::data_race, "reduce_rows", 42);
    } else {
      expect(suppressions.covers(FindingKind::data_race, "reduce_rows", 42), "a rule for no place fits every place");
    }
  } catch (const std::runtime_error& error) {
    expect(std::string_view(error.what()).find(path) != std::string_view::npos, "the refusal names the file");
  }
}
