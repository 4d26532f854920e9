#include "cli/support/own_time.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "cli/support/text.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using Duration = std::chrono::duration<double>;

constexpr Duration kBetweenSamples(0.25);

// The fields of proc_pid_stat(5) after the name. There are none if the process has ended meanwhile.
constexpr std::size_t kState = 0;
constexpr std::size_t kFirstTime = 11;
constexpr std::size_t kTimes = 4;

std::vector<std::string> status_of(const fs::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  const std::size_t name_end = line.rfind(") ");
  std::vector<std::string> fields = split(name_end != std::string::npos ? line.substr(name_end + 2) : "", ' ');
  if (fields.size() < kFirstTime + kTimes) fields.clear();
  return fields;
}

// The third field of its schedstat.
std::uint64_t turns_of(const fs::path& thread) {
  std::uint64_t field = 0;
  std::ifstream(thread / "schedstat") >> field >> field >> field;
  return field;
}

void for_each_entry(const fs::path& folder, const auto& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator(); entry.increment(error))
    visit(entry->path());
}

}  // namespace

Duration OwnTime::so_far() {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_sample_ < kBetweenSamples) return total_;
  last_sample_ = now;

  double ticks = 0;
  Duration offered = kBetweenSamples;  // all of it, if every thread sleeps
  for_each_entry("/proc", [&](const fs::path& process) {
    if (pid_t id = 0; !parse_number(process.filename().string(), id) || getpgid(id) != group_) return;
    const std::vector<std::string> fields = status_of(process);
    for (std::size_t time = 0; time < kTimes && !fields.empty(); ++time) ticks += std::stod(fields[kFirstTime + time]);
    for_each_entry(process / "task", [&](const fs::path& thread) {
      const std::vector<std::string> of_thread = status_of(thread);
      if (of_thread.empty()) return;
      const std::uint64_t turns = turns_of(thread);
      const std::uint64_t before = std::min(std::exchange(turns_[thread], turns), turns);
      if (of_thread[kState] != "S" && of_thread[kState] != "Z")
        offered = std::min(offered, least_turn_ * static_cast<double>(turns - before));
    });
  });
  const Duration used(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
  total_ += std::clamp(used - processor_time_, offered, kBetweenSamples);
  processor_time_ = used;
  return total_;
}

}  // namespace refcl::cli
