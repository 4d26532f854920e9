#include "cli/support/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/exit_status.hpp"
#include "support/hang_journal.hpp"

namespace refcl::cli {

Journal::Journal(Variables& variables, std::string_view variable) {
  for (const std::string& folder : {variables.get("TMPDIR"), std::string("/tmp")}) {
    if (folder.empty() || descriptor_ >= 0) continue;
    path_ = std::filesystem::absolute(folder) / "refcl-journal-XXXXXX";
    descriptor_ = mkostemp(path_.data(), O_CLOEXEC);
  }
  if (descriptor_ < 0) throw UsageError("cannot make a file in /tmp: {}; set TMPDIR", std::strerror(errno));
  variables.set(variable, path_);
}

Journal::~Journal() {
  unlink(path_.c_str());
  close(descriptor_);
}

// Through the descriptor, because a test suite may empty the temporary folder as it ends.
Journal::Contents Journal::read() const {
  std::ifstream file(fmt::format("/proc/self/fd/{}", descriptor_));
  Contents contents;
  for (std::string line; std::getline(file, line);) {
    const auto entry = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!entry.is_object()) continue;  // cut short by a full disk
    if (entry.value("event", "") == "context") contents.has_context = true;
    if (entry.value("event", "") == "recording-stopped") contents.has_recording_stopped = true;
    if (line + '\n' == kHangFound) ++contents.hangs_found;
    if (line + '\n' == kHangExplained) ++contents.hangs_explained;
    if (!entry.contains("kind")) continue;
    ++(entry.value("severity", "") == "error" ? contents.errors : contents.warnings);
    contents.findings.push_back(line);
  }
  return contents;
}

}  // namespace refcl::cli
