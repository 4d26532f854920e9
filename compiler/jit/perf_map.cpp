#include "compiler/jit/perf_map.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <string>

#include "support/log.hpp"

namespace refcl::compiler::jit {

// It appends, since another JIT in the process may write there too. Anyone can make a file of this name.
void add_to_perf_map(std::uint64_t address, std::uint64_t size, std::string_view name) {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const std::string line = fmt::format("{:x} {:x} {}\n", address, size, name);
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
  struct stat status = {};
  const bool is_own = file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
  const bool is_written = is_own && write(file, line.data(), line.size()) == std::ssize(line);
  if (file >= 0) close(file);
  static std::atomic<bool> has_warned = false;
  if (!is_written && !has_warned.exchange(true))
    print_message(fmt::format("warning: cannot write '{}', so perf will not name kernels; remove that file", path));
}

}  // namespace refcl::compiler::jit
