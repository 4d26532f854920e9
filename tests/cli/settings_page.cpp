// settings_page check|update PAGE: compares the table in docs/reference/settings.md with the settings table, or
// rewrites it.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "support/settings/settings.hpp"

namespace {

constexpr std::string_view kHead = "| Variable | Option of `refcl run` | Values | Meaning |\n|---|---|---|---|\n";

std::string rows() {
  std::string text;
  for (const refcl::Setting& setting : refcl::setting_table()) {
    std::string allowed(setting.allowed);
    std::ranges::replace(allowed, '\'', '`');
    text += fmt::format("| `{}` | `{}{}{}` | {} | {} |\n", setting.variable, setting.option,
                        setting.placeholder.empty() ? "" : " ", setting.placeholder, allowed, setting.help);
  }
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  if (mode != "check" && mode != "update") {
    fmt::print(stderr, "usage: settings_page check|update PAGE\n");
    return 2;
  }
  const std::string page = (std::ostringstream() << std::ifstream(argv[2]).rdbuf()).str();
  const size_t head = page.find(kHead);
  if (head == std::string::npos) {
    fmt::print(stderr, "{} has no table that begins:\n{}", argv[2], kHead);
    return 1;
  }
  const size_t start = head + kHead.size();
  const size_t blank = page.find("\n\n", start - 1);
  const std::string current =
      page.substr(0, start) + rows() + (blank == std::string::npos ? "" : page.substr(blank + 1));
  if (mode == "update") return (std::ofstream(argv[2]) << current << std::flush).good() ? 0 : 1;
  if (current == page) return 0;
  fmt::print(stderr, "{} is out of date; run 'ninja -C build update-settings-page'\n", argv[2]);
  return 1;
}
