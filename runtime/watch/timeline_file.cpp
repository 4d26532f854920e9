#include "runtime/watch/timeline_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "support/log.hpp"

namespace refcl {
namespace {

constexpr std::string_view kOpening = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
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

bool write_at(int descriptor, std::string_view text, off_t offset) {
  errno = ENOSPC;  // the reason for a short write
  return pwrite(descriptor, text.data(), text.size(), offset) == static_cast<ssize_t>(text.size());
}

}  // namespace

TimelineFile::TimelineFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    give_up();
    return;
  }
  set_lock(descriptor_, kWriting, F_WRLCK, F_SETLKW);
  const bool is_alone = set_lock(descriptor_, kInUse, F_WRLCK, F_SETLK);
  const bool is_ready = !is_alone || (ftruncate(descriptor_, 0) == 0 &&
                                      write_at(descriptor_, fmt::format("{}{}", kOpening, kClosing), 0));
  if (!is_ready) {
    give_up();
    return;
  }
  set_lock(descriptor_, kInUse, F_RDLCK, F_SETLK);
  set_lock(descriptor_, kWriting, F_UNLCK, F_SETLK);
}

TimelineFile::~TimelineFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void TimelineFile::give_up() {
  print_message(fmt::format("error: cannot write the timeline '{}': {}", path_, std::strerror(errno)));
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
}

void TimelineFile::append(std::string_view elements) {
  if (descriptor_ < 0) return;
  set_lock(descriptor_, kWriting, F_WRLCK, F_SETLKW);
  const off_t end = lseek(descriptor_, 0, SEEK_END) - static_cast<off_t>(kClosing.size());
  const bool is_first = end == static_cast<off_t>(kOpening.size());
  if (!write_at(descriptor_, fmt::format("{}{}{}", is_first ? "" : ",\n", elements, kClosing), end)) return give_up();
  set_lock(descriptor_, kWriting, F_UNLCK, F_SETLK);
}

}  // namespace refcl
