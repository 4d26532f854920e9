// A section for each subcommand, with its options and examples, and then the settings, which many of them share.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/help/help.hpp"
#include "support/settings/settings.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kOpening = R"(.TH REFCL 1 "" "refcl )" REFCL_VERSION R"("
.SH NAME
refcl \- run, check and compare OpenCL programs on a reference driver for the CPU
.SH SYNOPSIS
.B refcl
.I SUBCOMMAND
.RI [ OPTIONS ]
.RB [ \-\-
.IR APP ...]
.SH DESCRIPTION
refcl is an OpenCL 3.1 driver for the CPU, made to test against. Programs run on it unchanged.
The command's own messages go to standard error.
It refuses an output file that is a program, an input or another output, and writes none until it has found APP.
)";

constexpr const char* kClosing = R"(.SH EXIT STATUS
That of APP, unless it is one of these:
.TP
.B 1
A behaviour case failed.
.TP
.B 2
The usage or a setting is wrong, or nothing was tested.
.TP
.B 66
An error was found.
.TP
.B 124
The time of \-\-timeout ran out in any process of APP. Under shake, that gives 66.
.TP
.BR 126 ", " 127
APP is not executable, or was not found.
.SH SEE ALSO
.BR clinfo (1),
and the whole manual, which starts at
.I share/doc/refcl/README.md
in the installation.
)";

// Lines that roff shows as they are. `\&` keeps a first character from meaning a request.
std::string lines(std::string_view text) {
  std::string roff = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': roff += "\\e"; break;
      case '-': roff += "\\-"; break;
      case '\'': roff += "\\(aq"; break;
      case '\n': roff += "\n\\&"; break;
      default: roff += letter;
    }
  }
  return roff + '\n';
}

// Prose is filled, and indented lines are examples.
std::string paragraphs(const std::string& text) {
  std::string roff = ".PP\n";
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    roff += line.empty() ? ".PP\n" : line.starts_with(' ') ? ".EX\n" + lines(line) + ".EE\n" : lines(line);
  return roff;
}

std::string item(std::string_view term, std::string_view meaning) { return ".TP\n.B " + lines(term) + lines(meaning); }

bool is_setting(const CLI::Option& option) {
  return std::ranges::any_of(setting_table(), [&](const Setting& setting) {
    return option.get_name() == setting.option && option.get_description().starts_with(setting.help);
  });
}

std::string section(const CLI::App& subcommand) {
  std::string roff = fmt::format(".SS refcl {}\n{}", subcommand.get_name(), lines(subcommand.get_description()));
  std::vector<std::string> settings;
  for (const CLI::Option* option : subcommand.get_options()) {
    if (is_setting(*option)) {
      settings.push_back(option->get_name());
    } else if (option != subcommand.get_help_ptr()) {
      const bool takes_value = option->nonpositional() && option->get_expected_min() != 0;
      roff += item(option->get_name(/*positional=*/false, /*all_options=*/option->nonpositional()) +
                       (takes_value ? ' ' + option->get_type_name() : ""),
                   option->get_description());
    }
  }
  if (!settings.empty()) roff += paragraphs(fmt::format("Options under SETTINGS: {}.", fmt::join(settings, ", ")));
  return roff + paragraphs(subcommand.get_footer());
}

}  // namespace

std::string manual_page(const CLI::App& command) {
  std::string roff = kOpening + paragraphs(command.get_footer()) + ".SH SUBCOMMANDS\n";
  for (const CLI::App* subcommand : command.get_subcommands({})) roff += section(*subcommand);
  roff += ".SH SETTINGS\nEach is an option and an environment variable. An empty value means the default.\n";
  for (const Setting& setting : setting_table()) {
    roff += item(fmt::format("{}{}{}, {}", setting.option, setting.placeholder.empty() ? "" : " ", setting.placeholder,
                             setting.variable),
                 fmt::format("{} The value is {}.", setting.help, setting.allowed));
  }
  return roff + kClosing;
}

}  // namespace refcl::cli
