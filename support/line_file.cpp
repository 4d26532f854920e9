#include "support/line_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "support/log.hpp"

namespace refcl {

LineFile::LineFile(std::string path) : appending_(std::move(path), O_WRONLY | O_APPEND | O_CREAT) {
  if (appending_.descriptor() < 0) give_up();
  if (appending_.is_regular()) rewriting_.emplace(appending_.path(), O_RDWR);
}

void LineFile::give_up() {
  print_message(fmt::format("error: cannot write '{}': {}", appending_.path(), std::strerror(errno)));
  has_given_up_ = true;
}

std::optional<std::uint64_t> LineFile::append(std::string_view line) {
  const int descriptor = appending_.descriptor();
  while (!has_given_up_ && !line.empty()) {
    if (const ssize_t written = write(descriptor, line.data(), line.size()); written >= 0) {
      line.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      give_up();
    }
  }
  if (has_given_up_ || !rewriting_) return std::nullopt;
  return lseek(descriptor, 0, SEEK_CUR);
}

void LineFile::replace(std::uint64_t end, std::string_view old_text, std::string_view new_text) {
  const int descriptor = rewriting_->descriptor();
  const auto start = static_cast<off_t>(end - old_text.size());
  std::string found(old_text.size(), '\0');
  if (pread(descriptor, found.data(), found.size(), start) < 0 || found != old_text) return;
  [[maybe_unused]] const ssize_t written = pwrite(descriptor, new_text.data(), new_text.size(), start);
}

bool LineFile::is_locked() {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(appending_.descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace refcl
