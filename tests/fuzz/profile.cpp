// A profile is refused by its name, or else is consistent and can be printed and read again.
#include <stdexcept>

#include "runtime/profile/profile_text.hpp"
#include "tests/fuzz/fuzz.hpp"

void refcl::fuzz::try_input(std::string_view input) {
  const std::string path = file_with(input);
  Profile profile;
  try {
    profile = load_profile(path);
  } catch (const std::runtime_error& error) {
    return expect(std::string_view(error.what()).find(path) != std::string_view::npos, "the refusal names the file");
  }
  const std::string text = to_text(profile, {});
  expect(to_text(parse_profile(text, "printed"), {}) == text, "a printed profile reads as the same");
}
