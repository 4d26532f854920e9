#include "support/journal.hpp"

#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support/line_file.hpp"

namespace refcl {

NLOHMANN_JSON_SERIALIZE_ENUM(JournalEvent::Kind, {{JournalEvent::Kind::context, "context"},
                                                  {JournalEvent::Kind::work, "work"},
                                                  {JournalEvent::Kind::launch, "launch"},
                                                  {JournalEvent::Kind::refusal, "refusal"},
                                                  {JournalEvent::Kind::incomplete, "incomplete"},
                                                  {JournalEvent::Kind::suppressed, "suppressed"},
                                                  {JournalEvent::Kind::in_baseline, "in-baseline"},
                                                  {JournalEvent::Kind::rule_matched, "rule-matched"},
                                                  {JournalEvent::Kind::under_ctest, "under-ctest"},
                                                  {JournalEvent::Kind::plugin_began, "plugin-began"},
                                                  {JournalEvent::Kind::plugin_showed, "plugin-showed"},
                                                  {JournalEvent::Kind::hang_found, "hang-found"},
                                                  {JournalEvent::Kind::hang_explained, "hang-explained"},
                                                  {JournalEvent::Kind::error_verdict, "error-verdict"}})

std::optional<JournalEvent> JournalEvent::parse(std::string_view line) {
  const auto json = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("event")) return std::nullopt;
  return JournalEvent{json["event"], json["detail"]};
}

void tell_command(const char* journal_variable, const JournalEvent& event) {
  const char* path = std::getenv(journal_variable);
  // The file is gone if this process has outlived the command.
  if (path == nullptr || access(path, W_OK) != 0) return;
  const nlohmann::json json = {{"event", event.kind}, {"detail", event.detail}};
  LineFile(path).append(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace refcl
