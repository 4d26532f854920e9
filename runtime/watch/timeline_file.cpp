#include "runtime/watch/timeline_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "support/journal.hpp"
#include "support/log.hpp"
#include "support/words.hpp"

namespace refcl {
namespace {

constexpr std::string_view kClosing = "\n]}\n";

// Two bytes of the file serve as locks. The kernel drops a process's locks when it ends.
enum Lock : off_t { kWriting, kInUse };

bool set_lock(int descriptor, Lock byte, short type, int command) {
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  int result = 0;
  while ((result = fcntl(descriptor, command, &lock)) != 0 && errno == EINTR) {
  }
  return result == 0;
}

// 0 without the command.
std::uint64_t number_of_run() {
  std::uint64_t number = 0;
  if (const char* text = std::getenv(kRunVariable)) parse_number(text, number);
  return number;
}

bool begins_with(int descriptor, std::string_view text) {
  std::string found(text.size(), '\0');
  return pread(descriptor, found.data(), found.size(), 0) >= 0 && found == text;
}

bool write_at(int descriptor, std::string_view text, off_t offset) {
  errno = ENOSPC;  // the reason for a short write
  return pwrite(descriptor, text.data(), text.size(), offset) == static_cast<ssize_t>(text.size());
}

}  // namespace

TimelineFile::TimelineFile(std::string path)
    : opening_(fmt::format(R"({{"otherData":{{"run":"{:020}"}},"displayTimeUnit":"ns","traceEvents":[{})",
                           number_of_run(), '\n')) {
  const int descriptor = file_.emplace(std::move(path), O_RDWR | O_CREAT).descriptor();
  if (descriptor < 0) {
    give_up();
    return;
  }
  set_lock(descriptor, kWriting, F_WRLCK, F_SETLKW);
  const bool is_alone = set_lock(descriptor, kInUse, F_WRLCK, F_SETLK);
  const bool goes_on = !is_alone || (number_of_run() != 0 && begins_with(descriptor, opening_));
  if (!goes_on &&
      (ftruncate(descriptor, 0) != 0 || !write_at(descriptor, fmt::format("{}{}", opening_, kClosing), 0))) {
    give_up();
    return;
  }
  set_lock(descriptor, kInUse, F_RDLCK, F_SETLK);
  set_lock(descriptor, kWriting, F_UNLCK, F_SETLK);
}

void TimelineFile::give_up() {
  print_message(fmt::format("error: cannot write the timeline '{}': {}", file_->path(), std::strerror(errno)));
  file_.reset();
}

void TimelineFile::append(std::string_view elements) {
  if (!file_) return;
  const int descriptor = file_->descriptor();
  set_lock(descriptor, kWriting, F_WRLCK, F_SETLKW);
  const off_t end = lseek(descriptor, 0, SEEK_END) - static_cast<off_t>(kClosing.size());
  const bool is_first = end == std::ssize(opening_);
  if (!write_at(descriptor, fmt::format("{}{}{}", is_first ? "" : ",\n", elements, kClosing), end)) return give_up();
  set_lock(descriptor, kWriting, F_UNLCK, F_SETLK);
}

}  // namespace refcl
