// Tables of subcommands, options and values, inside one fixed function. It needs bash alone, not bash-completion.
#include <fmt/format.h>

#include <sstream>

#include "cli/help/help.hpp"
#include "support/findings/finding_kind.hpp"

namespace refcl::cli {
namespace {

// With no reply, `-o default` completes the names of files.
constexpr const char* kScript = R"(# Completion for refcl, made by the command itself.
_refcl() {{
  local word=$2 before=$3 subcommand=${{COMP_WORDS[1]}} words='' i
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ ${{COMP_WORDS[COMP_CWORD]}} == = ]] && word=''
  for ((i = 2; i < COMP_CWORD; ++i)); do
    [[ ${{COMP_WORDS[i]}} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
    elif ((COMP_CWORD == i + 1)) && [[ $word != */* ]]; then
      mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
    return
  done
  ((COMP_CWORD == 1)) && subcommand=''
  case $subcommand:$before:$word in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _refcl refcl
)";

// An option's help has its fixed values in quotes.
std::vector<std::string> values_of(const CLI::Option& option) {
  std::vector<std::string> values;
  std::istringstream help(option.get_description());
  for (std::string word; help >> word;) {
    const std::size_t end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-", 1);
    if (word.starts_with('\'') && end != std::string::npos && word[end] == '\'')
      values.push_back(word.substr(1, end - 1));
  }
  if (option.get_type_name() == "KINDS")
    values.insert(values.end(), kFindingKindNames.begin(), kFindingKindNames.end());
  return values;
}

std::string branch(const std::string& pattern, const std::vector<std::string>& words) {
  return fmt::format("    {}) words='{}' ;;\n", pattern, fmt::join(words, " "));
}

std::string branches(const CLI::App& subcommand) {
  std::string script;
  std::vector<std::string> names;
  for (const CLI::Option* option : subcommand.get_options()) {
    if (option->get_lnames().empty()) continue;
    names.push_back(option->get_name());
    if (std::vector<std::string> values = values_of(*option); option->get_expected_min() != 0 && !values.empty())
      script += branch(fmt::format("{}:{}:*", subcommand.get_name(), names.back()), values);
  }
  return script + branch(subcommand.get_name() + ":*:-*", names);
}

}  // namespace

std::string bash_completion(const CLI::App& command) {
  std::string script;
  std::vector<std::string> first_words = {"--help", "--version"};
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    first_words.push_back(subcommand->get_name());
    script += branches(*subcommand);
  }
  return fmt::format(kScript, script + branch(":*", first_words));
}

}  // namespace refcl::cli
