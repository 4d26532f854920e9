#include "cli/support/journal.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/support/text.hpp"
#include "support/exit_status.hpp"
#include "support/findings/finding_json.hpp"

namespace refcl::cli {
namespace {

struct stat status_of(int descriptor) {
  struct stat status = {};
  fstat(descriptor, &status);
  return status;
}

}  // namespace

std::size_t Journal::Contents::count(JournalEvent::Kind kind) const {
  return std::ranges::count(events, kind, &JournalEvent::kind);
}

const std::string& Journal::Contents::first_detail(JournalEvent::Kind kind) const {
  return std::ranges::find(events, kind, &JournalEvent::kind)->detail;
}

Journal::Journal(Variables& variables, std::string_view variable) {
  int descriptor = -1;
  for (const std::string& folder : {variables.get("TMPDIR"), std::string("/tmp")}) {
    if (folder.empty() || descriptor >= 0) continue;
    path_ = std::filesystem::absolute(folder) / "refcl-journal-XXXXXX";
    descriptor = mkostemp(path_.data(), O_CLOEXEC);
  }
  if (descriptor < 0) throw UsageError("cannot make a file in /tmp: {}; set TMPDIR", std::strerror(errno));
  follow(descriptor);
  variables.set(variable, path_);
}

Journal::~Journal() {
  unlink(path_.c_str());
  for (const File& file : files_) close(file.descriptor);
}

void Journal::follow(int descriptor) {
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  fcntl(descriptor, F_OFD_SETLK, &lock);
  files_.push_back({descriptor, status_of(descriptor).st_ino});
}

Journal::Contents Journal::read_new() {
  if (struct stat named = {}; stat(path_.c_str(), &named) == 0 && named.st_ino != files_.back().inode) {
    if (const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) follow(descriptor);
  }
  Contents contents;
  for (File& file : files_) {
    std::string text(std::max<off_t>(status_of(file.descriptor).st_size - file.position, 0), '\0');
    text.resize(std::max<ssize_t>(pread(file.descriptor, text.data(), text.size(), file.position), 0));
    text.resize(text.rfind('\n') + 1);  // the last line may be half written
    file.position += std::ssize(text);
    for (const std::string& line : split(text, '\n')) {
      if (std::optional<JournalEvent> event = JournalEvent::parse(line)) {
        contents.events.push_back(*std::move(event));
      } else if (std::optional<check::Finding> finding = check::from_json_line(line)) {
        contents.findings.push_back(*std::move(finding));
      } else {
        contents.events.push_back(
            {JournalEvent::Kind::incomplete, "a finding was lost; is the temporary folder full?"});
      }
    }
  }
  return contents;
}

Journal::Contents Journal::read_all() {
  for (File& file : files_) file.position = 0;
  return read_new();
}

}  // namespace refcl::cli
