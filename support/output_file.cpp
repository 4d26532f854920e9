#include "support/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace refcl {

OutputFile::OutputFile(std::string path, int flags) : path_(std::move(path)), flags_(flags) { open(flags); }

OutputFile::~OutputFile() {
  if (is_still_open()) close(descriptor_);
}

void OutputFile::open(int flags) {
  descriptor_ = ::open(path_.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor_ < 0) return;
  if (descriptor_ <= STDERR_FILENO)
    close(std::exchange(descriptor_, fcntl(descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  struct stat facts = {};
  if (descriptor_ < 0 || fstat(descriptor_, &facts) != 0) return;
  device_ = facts.st_dev;
  inode_ = facts.st_ino;
  is_regular_ = S_ISREG(facts.st_mode);
}

bool OutputFile::is_still_open() const {
  struct stat facts = {};
  return descriptor_ >= 0 && fstat(descriptor_, &facts) == 0 && facts.st_dev == device_ && facts.st_ino == inode_;
}

int OutputFile::descriptor() {
  if (descriptor_ >= 0 && !is_still_open()) open(flags_ & ~O_TRUNC);
  return descriptor_;
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR | O_CLOEXEC);  // gets the lowest free number
  }
}

}  // namespace refcl
