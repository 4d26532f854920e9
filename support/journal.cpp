#include "support/journal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support/line_file.hpp"

namespace refcl {
namespace {

// By JournalEvent::Kind. Leaks are reported after the exit handlers have run, so this must have no destructor.
constexpr auto kNames = std::to_array<std::string_view>(
    {"context", "work", "launch", "refusal", "incomplete", "suppressed", "in-baseline", "rule-matched", "application",
     "under-ctest", "plugin-began", "plugin-showed", "hang-found", "hang-explained", "error-verdict"});
static_assert(kNames.size() == static_cast<std::size_t>(JournalEvent::Kind::error_verdict) + 1);

}  // namespace

std::optional<JournalEvent> JournalEvent::parse(std::string_view line) {
  const auto json = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("event")) return std::nullopt;
  const auto* name = std::ranges::find(kNames, json["event"].get<std::string>());
  if (name == kNames.end()) return std::nullopt;
  return JournalEvent{static_cast<Kind>(name - kNames.begin()), json["detail"]};
}

void tell_command(const char* journal_variable, const JournalEvent& event) {
  const char* path = std::getenv(journal_variable);
  // The file is gone if this process has outlived the command.
  if (path == nullptr || access(path, W_OK) != 0) return;
  const nlohmann::json json = {{"event", kNames[static_cast<std::size_t>(event.kind)]}, {"detail", event.detail}};
  LineFile(path).append(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace refcl
