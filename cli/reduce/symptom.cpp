#include "cli/reduce/symptom.hpp"

#include <algorithm>
#include <csignal>
#include <regex>

#include "cli/support/text.hpp"
#include "support/exit_status.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

constexpr std::size_t kLongestMessage = 300;
constexpr std::size_t kLongestGist = 80;

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains_ignoring_case(text, part); });
}

// The rest of the first line that has `start`.
std::optional<std::string> line_after(const std::string& text, std::string_view start) {
  const std::size_t at = text.find(start);
  if (at == std::string::npos) return std::nullopt;
  return text.substr(at + start.size(), std::min(text.find('\n', at) - at - start.size(), kLongestMessage));
}

// Without folders, numbers and names in quotes. A heading, such as "Errors while linking:", tells nothing.
std::string gist_of(const std::string& message) {
  static const std::regex particulars(R"(\S*/\S*|0x[0-9a-f]+|\d+|'\w*')");
  if (trim(message).ends_with(':')) return "";
  return std::regex_replace(message, particulars, "").substr(0, kLongestGist);
}

bool tells_of_a_limit(std::string_view message) {
  return has_any(message, {"out of memory", "out_of_", "bad_alloc", "resource", "no space", "too much", "too many",
                           "too large", "exceed", "allocation fail", "cannot allocate"});
}

std::string last_words_of_driver(const std::string& errors) {
  for (const std::string& line : split(errors, '\n')) {
    if (!line.starts_with("refcl: ") && !has_any(line, {"warning"}) &&
        has_any(line, {"assert", "panicked", "error", "fatal", "unreachable", "free()", "malloc", "corrupt", "what()"}))
      return std::string(trim(line).substr(0, kLongestMessage));
  }
  return "";
}

}  // namespace

Symptom Symptom::of(const Finished& finished, Seconds limit) {
  if (finished.succeeded()) return {};
  if (finished.cause == Finished::Cause::time_limit)
    return {Kind::hang, "", fmt::format("it has not ended after {:g} s of its own time", limit.count())};
  if (const auto failure = line_after(finished.output, "FAIL: "))
    return {Kind::broken_rule, failure->substr(0, failure->find(';')), *failure};
  if (finished.cause == Finished::Cause::exit && finished.code == kWrongUsage) {
    const auto log = line_after(finished.errors, "its program does not build here: ");
    return log && !tells_of_a_limit(*log) ? Symptom{Kind::refused_build, gist_of(*log), *log} : Symptom{};
  }
  // These come from outside: from a user, a quota or the kernel when memory is short.
  const bool is_ended =
      finished.cause == Finished::Cause::signal &&
      std::ranges::count(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGXFSZ}, finished.code) != 0;
  const std::string message = last_words_of_driver(finished.errors);
  if (is_ended || tells_of_a_limit(message) ||
      (finished.cause == Finished::Cause::exit && finished.code >= kNotExecutable))
    return {};
  return {Kind::crash, gist_of(message), "the process " + finished.ending() + (message.empty() ? "" : ": " + message)};
}

std::string_view Symptom::name() const {
  constexpr std::array kNames = {"no fault", "wrong result", "refused build", "broken rule", "crash", "hang"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string Symptom::sentence() const { return printable(fmt::format("{}: {}", name(), evidence)); }

}  // namespace refcl::cli
