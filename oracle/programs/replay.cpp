// refcl-replay PLATFORM DEVICE TRACE STRICT TIME ONLY: runs a trace on a device of the loader's, for `refcl replay`.
#include <algorithm>
#include <cstdio>
#include <set>

#include "oracle/replay/command_replay.hpp"
#include "oracle/replay/difference.hpp"
#include "oracle/replay/kernel_times.hpp"
#include "oracle/replay/progress.hpp"
#include "oracle/trace/geometry.hpp"
#include "oracle/trace/selection.hpp"
#include "oracle/trace/validate.hpp"
#include "support/error.hpp"
#include "support/exit_status.hpp"
#include "support/find_device.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace refcl::oracle {
namespace {

struct Request {
  std::string platform;
  std::size_t device;
  std::string path;
  bool is_strict;
  bool is_timed;
  std::string only;
};

// What is to come, as far as the trace is sound.
struct Outlook {
  Outlook(trace::Reader reader, const trace::Only& only) {
    try {
      for (; const std::optional<trace::Step> step = reader.next(); ++commands) {
        if (!only.takes(step->index, step->command)) continue;
        ++wanted;
        if (!only.takes_all() && step->command.is_launch())
          last_launches[{step->process, step->command.launch.build}] = step->index;
      }
    } catch (const trace::Damage&) {  // NOLINT(bugprone-empty-catch): the replay meets it too, and tells
    }
  }

  std::uint64_t commands = 0;
  std::uint64_t wanted = 0;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> last_launches;  // that are wanted, of each build
};

// A launch that is not wanted still runs if a later one starts from its program's variables.
void pass_over(ReplayDevice& replay_device, const trace::Reader& reader, const trace::Step& step,
               const Outlook& outlook) try {
  const trace::Command& command = step.command;
  const auto last = outlook.last_launches.find({step.process, command.launch.build});
  if (!command.is_launch() || !command.obstacle.empty() || last == outlook.last_launches.end() ||
      last->second < step.index)
    return;
  if (const auto executable = replay_device.executable(reader, step); executable->has_variables)
    CommandReplay(replay_device, command, executable->program.get(), reader.before(step)).run(command.launch.local);
} catch (const trace::Obstacle&) {  // NOLINT(bugprone-empty-catch): only wanted commands are reported
}

// Returns lines that say where the results differ.
std::vector<std::string> replay(ReplayDevice& replay_device, const trace::Reader& reader, const trace::Step& step,
                                KernelTimes* times) {
  const trace::Command& command = step.command;
  if (!command.obstacle.empty()) throw trace::Obstacle(command.obstacle);
  const std::shared_ptr<Executable> executable = command.is_launch() ? replay_device.executable(reader, step) : nullptr;
  CommandReplay replay(replay_device, command, executable ? executable->program.get() : nullptr, reader.before(step));
  const Owned<cl_event> launch = replay.run(command.launch.local);
  if (times != nullptr && launch) times->add(command.launch.kernel, launch.get());
  if (step.outcome == trace::Step::Outcome::unfinished) return {"it finishes here, and in the recording it never did"};
  if (step.outcome == trace::Step::Outcome::failed)
    return {fmt::format("it succeeds here, and in the recording it failed with {}", error_name(step.error))};

  const trace::Snapshot recorded = reader.after(step);
  trace::Snapshot results = replay.results();
  // The trace does not have the bytes around a mapping as they were before its unmap.
  if (command.is_unmap() && !recorded[command.operands.back().block].empty()) {
    const trace::Operand& target = command.operands.back();
    std::string bytes = recorded[target.block];
    copy(trace::region_of(target.box, results[target.block].data()), trace::region_of(target.box, bytes.data()));
    results[target.block] = std::move(bytes);
  }
  std::vector<std::string> lines;
  for (const Output& output : outputs_of(command, replay.parameters())) {
    if (recorded[output.block].empty()) continue;
    const auto difference =
        find_difference(output, output.in(recorded), output.in(results), [](auto) { return Standing::wrong; });
    if (difference) std::ranges::move(describe(*difference, "here", "in the recording"), std::back_inserter(lines));
  }
  return lines;
}

int replay_all(const Request& request) try {
  const auto& [platform, device, path, is_strict, is_timed, chosen] = request;
  trace::Reader reader = trace::Reader::of_file(path);
  const trace::Only only(chosen);
  only.require_each_in(reader);
  const Outlook outlook(reader, only);
  ReplayDevice replay_device(find_device(platform, device), false, is_timed ? CL_QUEUE_PROFILING_ENABLE : 0);
  KernelTimes times;
  Progress progress("replayed", outlook.wanted);
  const auto tell = [&](const std::string& text) { progress.out_of_the_way([&] { print_message(text); }); };
  std::uint64_t total = 0;
  std::uint64_t differing = 0;
  std::uint64_t skipped = 0;
  std::uint64_t launches = 0;
  std::uint64_t skipped_launches = 0;
  std::set<std::string> obstacles;
  while (const std::optional<trace::Step> step = reader.next()) {
    if (!only.takes(step->index, step->command)) {
      pass_over(replay_device, reader, *step, outlook);
      continue;
    }
    if (total++ != 0) progress.advance();
    const std::string name = printable(fmt::format("command {}, {},", step->index, trace::name_of(step->command)));
    if (step->command.is_launch()) ++launches;
    try {
      const std::vector<std::string> lines = replay(replay_device, reader, *step, is_timed ? &times : nullptr);
      if (lines.empty()) continue;
      ++differing;
      std::string text = name + " differs from the recording";
      for (const std::string& line : lines) text += "\n  " + printable(line);
      tell(text);
    } catch (const trace::Obstacle& obstacle) {
      ++skipped;
      if (step->command.is_launch()) ++skipped_launches;
      if (obstacles.insert(obstacle.what()).second)
        tell(fmt::format("warning: {} cannot be replayed: {}", name, printable(obstacle.what())));
    }
  }
  progress.stop();
  std::fputs(times.table().c_str(), stdout);
  std::fflush(stdout);
  if (reader.cut()) print_message(fmt::format("warning: the trace is cut short after byte {}", *reader.cut()));
  std::string summary = fmt::format("replayed {} on {}: ", counted(total - skipped, "command"), platform);
  summary += differing == 0 ? "none differs from the recording"
                            : fmt::format("{} differ{} from the recording", differing, differing == 1 ? "s" : "");
  if (skipped != 0) summary += fmt::format("; {} more could not be replayed", skipped);
  if (total != outlook.commands) summary += fmt::format("; --only left out {}", outlook.commands - total);
  if (differing != 0) summary += "; 'refcl compare' says whose fault a difference is";
  print_message(summary);
  if (total == 0) throw UsageError("nothing was replayed: the trace has no command; record a run that enqueues some");
  if (total == skipped) throw UsageError("nothing was replayed; the warnings say why");
  if (is_strict && differing != 0) return kErrorFound;
  if (launches != 0 && launches == skipped_launches) throw UsageError("no launch was replayed; the warnings say why");
  if (reader.cut()) throw UsageError("not all of the application's commands were replayed: the trace is cut short");
  return is_strict && skipped != 0 ? kErrorFound : kSuccess;
} catch (const trace::Damage& damage) {
  throw UsageError("{}", trace::explain(damage, request.path));
}

}  // namespace
}  // namespace refcl::oracle

int main(int argc, char** argv) try {
  refcl::reserve_standard_streams();
  if (argc != 7) throw refcl::UsageError("this program is a part of 'refcl replay'; use that");
  const int status =
      refcl::oracle::replay_all({argv[1], std::stoul(argv[2]), argv[3], *argv[4] == '1', *argv[5] == '1', argv[6]});
  std::fflush(stdout);
  return status;
} catch (const std::exception& error) {
  refcl::print_message(fmt::format("error: {}", refcl::printable(error.what())));
  return refcl::kWrongUsage;
}
