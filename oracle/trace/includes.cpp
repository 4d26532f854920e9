#include "oracle/trace/includes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "oracle/trace/options.hpp"

namespace refcl::trace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxTextSize = std::size_t{64} << 20;
constexpr std::size_t kMaxExpansions = 32;
constexpr std::string_view kBlanks = " \t\r\n\f\v";

bool is_in_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string_view take_name(std::string_view& text) {
  text = trimmed(text);
  const std::string_view name = text.substr(0, std::ranges::find_if_not(text, is_in_name) - text.begin());
  text = trimmed(text.substr(name.size()));
  return name;
}

// As the preprocessor sees it: it goes on past the line ends that a backslash or a comment hides.
struct Line {
  std::string_view text;
  std::string directive;  // empty if it is none
  std::string rest;       // without comments
  bool has_code = false;
};

Line take_line(std::string_view& source) {
  std::string code;
  std::size_t at = 0;
  bool is_comment = false;
  for (char quote = 0; at < source.size() && source[at] != '\n';) {
    const std::string_view rest = source.substr(at);
    if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      at += rest.find('\n') + 1;
    } else if (is_comment || (quote == 0 && rest.starts_with("//"))) {
      is_comment = true;
      ++at;
    } else if (quote == 0 && rest.starts_with("/*")) {
      at += std::min(rest.find("*/", 2), rest.size()) + 2;
      code += ' ';
    } else {
      const std::size_t length = quote != 0 && rest.front() == '\\' ? 2 : 1;
      if (rest.front() == quote) {
        quote = 0;
      } else if (quote == 0 && (rest.front() == '"' || rest.front() == '\'')) {
        quote = rest.front();
      }
      code += rest.substr(0, length);
      at += length;
    }
  }
  Line line = {.text = source.substr(0, at + 1), .has_code = !trimmed(code).empty()};
  source.remove_prefix(line.text.size());
  if (std::string_view rest = trimmed(code); rest.starts_with('#')) {
    rest.remove_prefix(1);
    line.directive = take_name(rest);
    line.rest = rest;
  }
  return line;
}

std::vector<Line> lines_of(std::string_view source) {
  if (constexpr std::string_view kMark = "\xEF\xBB\xBF"; source.starts_with(kMark)) source.remove_prefix(kMark.size());
  std::vector<Line> lines;
  while (!source.empty()) lines.push_back(take_line(source));
  return lines;
}

bool is_once(const Line& line) { return line.directive == "pragma" && line.rest == "once"; }

// Whether all of it is within #ifndef NAME, #define NAME and #endif.
bool has_guard(std::vector<Line> lines) {
  std::erase_if(lines, [](const Line& line) { return !line.has_code; });
  if (lines.size() < 3 || lines[0].directive != "ifndef" || lines[1].directive != "define") return false;
  if (std::string_view defined = lines[1].rest; take_name(defined) != lines[0].rest) return false;
  int depth = 0;
  for (const Line& line : lines) {
    if (line.directive.starts_with("if")) ++depth;
    if (depth == 1 && line.directive.starts_with("el")) return false;
    if (line.directive == "endif" && --depth == 0) return &line == &lines.back();
  }
  return false;
}

std::string line_directive(std::size_t number, std::string name) {
  std::ranges::replace_if(name, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n'; }, '_');
  return fmt::format("#line {} \"{}\"\n", number, name);
}

void follow_line(std::string_view rest, std::size_t& number, std::string& name) {
  number = std::strtoul(std::string(take_name(rest)).c_str(), nullptr, 10);
  if (rest.size() > 2) name = rest.substr(1, rest.size() - 2);
}

class Flattener {
 public:
  Flattener(std::string_view options, const std::map<std::string, std::string>& headers) : headers_(headers) {
    for (const OptionWord& option : option_words(options)) {
      const std::string& word = option.text;
      if (word.starts_with("-I")) folders_.emplace_back(word.substr(2));
      if (!word.starts_with("-D")) continue;
      const std::size_t equals = std::min(word.find('='), word.size() - 1);
      std::string_view name = std::string_view(word).substr(2);
      macros_[std::string(take_name(name))] = word.substr(equals + 1);
    }
  }

  FlatSource run(std::string_view source) && {
    add(lines_of(source), "<source>", false);
    std::erase_if(result_.tested_macros, [&](const std::string& name) { return macros_.contains(name); });
    return std::move(result_);
  }

 private:
  struct Name {
    std::string path;
    bool is_angled = false;
  };

  struct File {
    fs::path path;
    std::string identity;
    std::string text;
  };

  void add(const std::vector<Line>& lines, const fs::path& path, bool is_guarded) {
    std::string name = path;
    std::size_t number = 1;
    const std::size_t outer = branches_.size();
    for (const Line& line : lines) {
      number += std::ranges::count(line.text, '\n');
      if (line.directive == "include" && include(line.rest, path)) {
        result_.text += line_directive(number, name);
        continue;
      }
      result_.text += is_once(line) && !open_.empty() ? "\n" : with_files_answered(line, path);
      if (line.directive == "line") follow_line(line.rest, number, name);
      if (std::string_view rest = line.rest; line.directive == "define") {
        const std::string macro(take_name(rest));
        const bool differs = macros_.contains(macro) && macros_[macro] != rest;
        if (differs && branches_.size() > 1) uncertain_.insert(macro);
        macros_[macro] = rest;
      }
      // A guard's branch is taken, or was before, so it counts as no branch.
      if (line.directive.starts_with("if") && !std::exchange(is_guarded, false)) branches_.push_back(++branch_count_);
      if (line.directive.starts_with("el") && branches_.size() > outer) branches_.back() = ++branch_count_;
      if (line.directive == "endif" && branches_.size() > outer) branches_.pop_back();
      if (line.directive.starts_with("if") || line.directive.starts_with("elif")) note_tested(line.rest);
    }
    branches_.resize(outer);
  }

  // The line, with 1 or 0 for each __has_include of a condition.
  std::string with_files_answered(const Line& line, const fs::path& includer) const {
    constexpr std::string_view kQuestion = "__has_include(";
    std::string rest = line.rest;
    if ((line.directive != "if" && line.directive != "elif") || rest.find(kQuestion) == std::string::npos)
      return std::string(line.text);
    for (std::size_t at = rest.find(kQuestion); at != std::string::npos; at = rest.find(kQuestion, at)) {
      const std::size_t start = at + kQuestion.size();
      const std::size_t end = std::min(rest.find(')', start), rest.size());
      const Name name = spelling(std::string(trimmed(std::string_view(rest).substr(start, end - start))));
      rest.replace(at, end + 1 - at, find(name, includer) ? "1" : "0");
    }
    return fmt::format("#{} {}{}", line.directive, rest, std::string(std::ranges::count(line.text, '\n'), '\n'));
  }

  void note_tested(std::string_view condition, std::size_t depth = 0) {
    while (!condition.empty()) {
      const std::string_view name = take_name(condition);
      if (name.empty() && !condition.empty()) condition.remove_prefix(1);
      const bool is_the_preprocessors = name.starts_with("__has_") || name == "__LINE__" || name == "__COUNTER__";
      if ((name.starts_with("__") && !is_the_preprocessors) || name.starts_with("cl_") || name.starts_with("FP_FAST_"))
        result_.tested_macros.emplace(name);
      const auto macro = macros_.find(std::string(name));
      if (macro != macros_.end() && followed_.insert(macro->second).second && depth < kMaxExpansions)
        note_tested(macro->second, depth + 1);
    }
  }

  // Follows macros as far as paths need it: NAME, and STRING(FOLDER/file.h) with a macro that makes a string.
  Name spelling(std::string text) const {
    for (std::size_t round = 0; round < kMaxExpansions && !text.empty(); ++round) {
      if (text.front() == '"' || text.front() == '<')
        return {text.substr(1, text.find_first_of("\">", 1) - 1), text.front() == '<'};
      std::string_view rest = text;
      const auto macro = macros_.find(std::string(take_name(rest)));
      if (macro == macros_.end()) break;
      if (uncertain_.contains(macro->first)) return {};
      const bool is_call = rest.starts_with('(') && rest.ends_with(')');
      text = is_call ? std::string(trimmed(rest.substr(1, rest.size() - 2))) : macro->second + std::string(rest);
    }
    return {text};
  }

  // In Clang's order: beside the includer unless the name is in angle brackets, and then in each folder. An embedded
  // header hides the file of its path.
  std::optional<File> find(const Name& name, const fs::path& includer) const {
    std::vector<fs::path> candidates;
    if (!name.is_angled) candidates.push_back(includer.parent_path() / name.path);
    for (const fs::path& folder : folders_) candidates.push_back(folder / name.path);
    for (const fs::path& path : candidates) {
      for (const fs::path& key : {path.lexically_normal(), path}) {
        if (const auto header = headers_.find(key); header != headers_.end()) return File{key, key, header->second};
      }
      std::error_code error;
      if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > kMaxTextSize) continue;
      if (const std::ifstream file(path); file)
        return File{path, fs::canonical(path, error), (std::ostringstream() << file.rdbuf()).str()};
    }
    return std::nullopt;
  }

  bool include(const std::string& operand, const fs::path& includer) {
    const std::optional<File> file = find(spelling(operand), includer);
    if (!file || result_.text.size() > kMaxTextSize) return false;
    const std::vector<Line> lines = lines_of(file->text);
    const bool is_once_only = std::ranges::any_of(lines, is_once);
    const bool is_guarded = has_guard(lines);
    std::vector<std::size_t>& places = included_in_[file->identity];
    const auto is_around = [&](std::size_t branch) { return std::ranges::count(branches_, branch) != 0; };
    if ((is_once_only || is_guarded) && std::ranges::any_of(places, is_around)) return true;
    if (std::ranges::count(open_, file->identity) > 1) return true;  // a file may include itself, but not for ever
    places.push_back(branches_.back());

    const std::string guard = fmt::format("REFCL_ONCE_{:x}", std::hash<std::string>()(file->identity));
    if (is_once_only) result_.text += fmt::format("#ifndef {0}\n#define {0}\n", guard);
    result_.text += line_directive(1, file->path);
    open_.push_back(file->identity);
    add(lines, file->path, is_guarded);
    open_.pop_back();
    result_.text += is_once_only ? "\n\n#endif\n" : "\n\n";  // two, in case the file ends in a backslash
    return true;
  }

  const std::map<std::string, std::string>& headers_;
  std::vector<fs::path> folders_ = {fs::path()};  // drivers look in the working folder first
  std::map<std::string, std::string> macros_;
  std::set<std::string> uncertain_;  // macros whose value depends on a condition
  std::set<std::string> followed_;   // bodies of macros that note_tested has read
  std::vector<std::string> open_;
  std::vector<std::size_t> branches_ = {0};  // of conditionals, from the outermost to the current
  std::size_t branch_count_ = 0;
  std::map<std::string, std::vector<std::size_t>> included_in_;
  FlatSource result_;
};

}  // namespace

FlatSource flatten(std::string_view source, std::string_view options,
                   const std::map<std::string, std::string>& headers) {
  return Flattener(options, headers).run(source);
}

std::string line_of(std::string_view flat, std::string_view file, std::size_t number) {
  std::string name = "<source>";
  std::size_t next = 1;
  std::string_view found;  // the last, since a prelude has the same numbers as what follows it
  for (const Line& line : lines_of(flat)) {
    for (std::string_view rest = line.text; !rest.empty(); ++next) {
      const std::size_t length = std::min(rest.find('\n'), rest.size() - 1) + 1;
      if (next == number && line.directive != "line" && (name.ends_with(file) || file.ends_with(name)))
        found = rest.substr(0, length);
      rest.remove_prefix(length);
    }
    if (line.directive == "line") follow_line(line.rest, next, name);
  }
  return std::string(found.substr(0, found.find('\n')));
}

}  // namespace refcl::trace
