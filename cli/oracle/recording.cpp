#include "cli/oracle/recording.hpp"

#include <array>
#include <filesystem>
#include <fstream>

#include "cli/support/driver.hpp"
#include "cli/support/executable.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/journal.hpp"
#include "oracle/record/variables.hpp"
#include "oracle/trace/frame.hpp"
#include "oracle/trace/writer.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

// A program that comes from a driver's binary runs on no other driver, so the well-known caches of those are off.
constexpr std::array<std::pair<const char*, const char*>, 2> kCacheSwitches = {
    {{"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "0"}}};

void start_trace(const std::string& path) try {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
    throw UsageError("the trace '{}' is not a regular file; name one with -o", path);
  std::string start(trace::kMagic.size(), '\0');
  std::ifstream old(path, std::ios::binary);
  if (old.read(start.data(), std::ssize(start)).gcount() != 0 && start != trace::kMagic)
    throw UsageError("'{}' exists and is not a trace; remove it, or name another file with -o", path);
  trace::Writer::create(path);
  trace::Writer::open_recording(path);
} catch (const std::system_error& error) {
  throw UsageError("cannot write the trace '{}': {}; name another file with -o", path, error.what());
}

// Returns whether that could be written.
bool close_trace(const std::string& path, int exit_status) try {
  trace::Writer::close_recording(path, {static_cast<std::uint32_t>(exit_status)});
  return true;
} catch (const std::system_error&) {
  return false;
}

}  // namespace

Seconds time_limit(double seconds) {
  if (!(seconds >= 0 && seconds <= 1e6))
    throw UsageError("--timeout must be from 0 to 1000000 seconds, not {}", seconds);
  return seconds == 0 ? kNoLimit : Seconds(seconds);
}

void select_recorder(Variables& variables, const std::string& library, const std::string& trace) {
  variables.set(record::kDriverVariable, library);
  variables.set(record::kTraceVariable, fs::absolute(trace).string());
  select_driver(variables, installed_file(kRecorderFile));
}

Recording record_application(const std::vector<std::string>& words, const std::string& driver, const std::string& trace,
                             double seconds) {
  const Seconds limit = time_limit(seconds);
  Variables variables = Variables::inherited();
  if (!variables.get(record::kTraceVariable).empty())
    throw UsageError("this process is being recorded already; use one 'refcl record' around all of it");
  select_recorder(variables, find_drivers({driver}).front().library, trace);
  for (const auto& [name, value] : kCacheSwitches) {
    if (variables.get(name).empty()) variables.set(name, value);
  }
  Journal journal(variables, kOracleJournalVariable);
  // A mistyped name must not cost the trace that is there.
  if (const int status = check_runnable(words.front())) return {{Finished::Cause::exit, status, "", "", {}}};
  start_trace(trace);

  const Finished finished = run_in_foreground(words, variables, {limit});
  const Journal::Contents contents = journal.read_all();
  Recording recording = {finished, contents.has(JournalEvent::Kind::context),
                         !contents.has(JournalEvent::Kind::incomplete)};
  // A process that was killed may have left half a frame, after which none can be read.
  if (recording.is_whole && finished.cause == Finished::Cause::exit)
    recording.is_whole = close_trace(trace, finished.code);
  if (!recording.has_context) {
    print_message(
        fmt::format("{}nothing was recorded: the application {} without creating an OpenCL context; "
                    "if it wants another kind of device, name a driver that has one with --driver",
                    finished.succeeded() ? "error: " : "", finished.ending()));
  } else if (!recording.is_whole) {
    print_message("error: the trace lacks the later commands; make room for it, or put it elsewhere with -o");
  } else if (!finished.succeeded()) {
    print_message(fmt::format("the application {}; the trace has all that it did before", finished.ending()));
  }
  return recording;
}

}  // namespace refcl::cli
