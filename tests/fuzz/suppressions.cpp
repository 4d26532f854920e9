// A suppressions file, in any encoding, is read or refused by its name.
#include "support/findings/suppressions.hpp"

#include <stdexcept>

#include "tests/fuzz/fuzz.hpp"

void refcl::fuzz::try_input(std::string_view input) {
  const std::string path = file_with(input);
  try {
    const Suppressions suppressions = Suppressions::load(path);
    const check::Finding nowhere = {.kind = FindingKind::data_race};
    const check::Finding somewhere = {.kind = FindingKind::data_race,
                                      .kernel = "reduce_rows",
                                      .location = check::SourceLocation{"a/b.cl", 42, 1, 1, "sum[i] += x;"},
                                      .notes = {{.stack = {{"main", "main.c", 1, "app", 0, "clEnqueueTask"}}}}};
    const bool is_covered = suppressions.covers(somewhere);
    expect(is_covered || !suppressions.covers(nowhere), "a rule for no place fits every place");
  } catch (const std::runtime_error& error) {
    expect(std::string_view(error.what()).find(path) != std::string_view::npos, "the refusal names the file");
  }
}
