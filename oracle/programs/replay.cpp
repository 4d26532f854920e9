// refcl-replay PLATFORM DEVICE TRACE STRICT: runs a trace on a device of the loader's, for `refcl replay`.
#include <algorithm>
#include <cstdio>
#include <set>

#include "oracle/replay/command_replay.hpp"
#include "oracle/replay/difference.hpp"
#include "oracle/trace/geometry.hpp"
#include "oracle/trace/validate.hpp"
#include "support/error.hpp"
#include "support/exit_status.hpp"
#include "support/find_device.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace refcl::oracle {
namespace {

// Returns lines that say where the results differ.
std::vector<std::string> replay(ReplayDevice& replay_device, const trace::Reader& reader, const trace::Step& step) {
  const trace::Command& command = step.command;
  if (!command.obstacle.empty()) throw trace::Obstacle(command.obstacle);
  const std::shared_ptr<Executable> executable = command.is_launch() ? replay_device.executable(reader, step) : nullptr;
  CommandReplay replay(replay_device, command, executable ? executable->program.get() : nullptr, reader.before(step));
  replay.run(command.launch.local);
  if (step.outcome == trace::Step::Outcome::unfinished) return {"it finishes here, and in the recording it never did"};
  if (step.outcome == trace::Step::Outcome::failed)
    return {fmt::format("it succeeds here, and in the recording it failed with {}", error_name(step.error))};

  const trace::Snapshot recorded = reader.after(step);
  trace::Snapshot results = replay.results();
  // The trace does not have the bytes around a mapping as they were before its unmap.
  if (const trace::Operand& target = command.operands.back(); command.is_unmap() && !recorded[target.block].empty()) {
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

int replay_all(const std::string& platform, std::size_t device, const std::string& path, bool is_strict) try {
  trace::Reader reader = trace::Reader::of_file(path);
  ReplayDevice replay_device(find_device(platform, device), false);
  std::uint64_t total = 0;
  std::uint64_t differing = 0;
  std::uint64_t skipped = 0;
  std::uint64_t launches = 0;
  std::uint64_t skipped_launches = 0;
  std::set<std::string> obstacles;
  for (; const std::optional<trace::Step> step = reader.next(); ++total) {
    const std::string name = printable(fmt::format("command {}, {},", step->index, trace::name_of(step->command)));
    if (step->command.is_launch()) ++launches;
    try {
      const std::vector<std::string> lines = replay(replay_device, reader, *step);
      if (lines.empty()) continue;
      ++differing;
      std::string text = name + " differs from the recording";
      for (const std::string& line : lines) text += "\n  " + printable(line);
      print_message(text);
    } catch (const trace::Obstacle& obstacle) {
      ++skipped;
      if (step->command.is_launch()) ++skipped_launches;
      if (obstacles.insert(obstacle.what()).second)
        print_message(fmt::format("warning: {} cannot be replayed: {}", name, printable(obstacle.what())));
    }
  }
  if (reader.cut()) print_message(fmt::format("warning: the trace is cut short after byte {}", *reader.cut()));
  std::string summary = fmt::format("replayed {} on {}: ", counted(total - skipped, "command"), platform);
  summary += differing == 0 ? "none differs from the recording"
                            : fmt::format("{} differ{} from the recording", differing, differing == 1 ? "s" : "");
  if (skipped != 0) summary += fmt::format("; {} more could not be replayed", skipped);
  if (differing != 0) summary += "; 'refcl compare' says whose fault a difference is";
  print_message(summary);
  if (total == 0) throw UsageError("nothing was replayed: the trace has no command; record a run that enqueues some");
  if (total == skipped) throw UsageError("nothing was replayed; the warnings say why");
  if (is_strict && differing != 0) return kErrorFound;
  if (launches != 0 && launches == skipped_launches) throw UsageError("no launch was replayed; the warnings say why");
  if (reader.cut()) throw UsageError("not all of the application's commands were replayed: the trace is cut short");
  return is_strict && skipped != 0 ? kErrorFound : kSuccess;
} catch (const trace::Damage& damage) {
  throw UsageError("{}", trace::explain(damage, path));
}

}  // namespace
}  // namespace refcl::oracle

int main(int argc, char** argv) try {
  refcl::reserve_standard_streams();
  if (argc != 5) throw refcl::UsageError("this program is a part of 'refcl replay'; use that");
  const int status = refcl::oracle::replay_all(argv[1], std::stoul(argv[2]), argv[3], argv[4] == std::string_view("1"));
  std::fflush(stdout);
  return status;
} catch (const std::exception& error) {
  refcl::print_message(fmt::format("error: {}", refcl::printable(error.what())));
  return refcl::kWrongUsage;
}
