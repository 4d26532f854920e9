#include "support/line_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "support/log.hpp"

namespace refcl {

LineFile::LineFile(std::string path)
    : path_(std::move(path)), appending_(open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
  struct stat facts = {};
  if (appending_ < 0) {
    give_up();
  } else if (fstat(appending_, &facts) == 0 && S_ISREG(facts.st_mode)) {
    rewriting_ = open(path_.c_str(), O_RDWR | O_CLOEXEC);
  }
}

LineFile::~LineFile() {
  if (appending_ >= 0) close(appending_);
  if (rewriting_ >= 0) close(rewriting_);
}

void LineFile::give_up() {
  print_message(fmt::format("error: cannot write '{}': {}", path_, std::strerror(errno)));
  if (appending_ >= 0) close(std::exchange(appending_, -1));
}

std::optional<std::uint64_t> LineFile::append(std::string_view line) {
  while (appending_ >= 0 && !line.empty()) {
    if (const ssize_t written = write(appending_, line.data(), line.size()); written >= 0) {
      line.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      give_up();
    }
  }
  if (appending_ < 0 || rewriting_ < 0) return std::nullopt;
  return lseek(appending_, 0, SEEK_CUR);
}

void LineFile::replace(std::uint64_t end, std::string_view old_text, std::string_view new_text) const {
  const auto start = static_cast<off_t>(end - old_text.size());
  std::string found(old_text.size(), '\0');
  if (pread(rewriting_, found.data(), found.size(), start) < 0 || found != old_text) return;
  [[maybe_unused]] const ssize_t written = pwrite(rewriting_, new_text.data(), new_text.size(), start);
}

}  // namespace refcl
