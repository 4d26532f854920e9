// `refcl reduce`: shrinks a launch that a driver gets wrong, crashes on or refuses to build.
#include "cli/oracle/recording.hpp"
#include "cli/reduce/reducer.hpp"
#include "cli/reduce/scratch_folder.hpp"
#include "cli/support/interruption.hpp"
#include "oracle/trace/selection.hpp"
#include "support/host.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

namespace refcl::cli {
namespace {

using oracle::Candidate;

constexpr const char* kExamples =
    R"(It removes parts of the source, work-items and data. A step is kept only if the checker finds nothing new and the
driver still fails in the same way: with a wrong result, a crash or a refused build. DIR gets kernel.cl, and command.c
as from 'refcl extract'. Both are brought up to date every ten seconds, so you can stop at any time.

This runs hundreds of variants of the trace's kernel on the driver.

Examples:
  refcl compare --driver pocl -o app.trace -- ./app
  refcl reduce --driver pocl app.trace 0 -o small)";

constexpr Seconds kBetweenSaves(10);

struct Options {
  std::string trace;
  std::string command;
  std::string folder;
  std::string driver;
  unsigned index = 0;
  unsigned jobs = std::min(host_share().cpus, 16U);
  JudgeOptions judge;
};

std::string size_of(const Candidate& candidate) {
  return fmt::format("{}, {} and {}", counted(candidate.lines(), "line"),
                     counted(candidate.command.launch.work_items(), "work-item"),
                     counted(candidate.command.bytes(), "byte"));
}

int reduce_launch(const Options& options, const Candidate& start) {
  const Deadline deadline(time_limit(options.judge.timeout));
  ResultFolder result(options.folder);
  const ScratchFolder scratch("reduce");
  const Trials trials(find_drivers({options.driver}).front(), options.index, options.judge, scratch.path / "cache");
  const Trial first = trials.run(start, nullptr, scratch.path, {deadline.left(), deadline.left(), deadline.left()});
  if (first.symptom.kind == Symptom::Kind::hang || (!first.shows_fault() && deadline.is_over())) {
    print_message(fmt::format("timeout after {} s; nothing was reduced", options.judge.timeout));
    return kTimedOut;
  }
  if (!first.shows_fault())
    throw UsageError("command {} cannot be reduced: {}", options.command, printable(first.objection));
  Reducer reducer(trials, scratch.path / "reducer", start, first, options.jobs, deadline);
  reducer.save(result);

  int status = kSuccess;
  try {
    Deadline next_save(kBetweenSaves);
    reducer.run([&] {
      if (!next_save.is_over() || !reducer.save(result)) return;
      print_message(fmt::format("{} after {} tries", size_of(reducer.best()), reducer.tries()));
      next_save = Deadline(kBetweenSaves);
    });
  } catch (const OutOfTime&) {
    print_message(fmt::format("timeout after {} s; more time may make it smaller", options.judge.timeout));
    status = kTimedOut;
  } catch (const Interrupted&) {
    print_message(fmt::format("interrupted; {} has the launch as it was last reported", shell_word(options.folder)));
    throw;
  }
  reducer.save(result);
  if (reducer.trial().survey.warnings != 0)
    print_message(
        "warning: the checker or the compiler warned of the first kernel, and still does; make sure that the fault "
        "is not that");
  if (first.symptom.kind != Symptom::Kind::wrong_result) print_message(reducer.trial().symptom.sentence());
  print_message(fmt::format(
      "reduced {} to {}, in {} tries\n  run it with: cd {} && cc command.c -lOpenCL -o command && ./command",
      size_of(start), size_of(reducer.best()), reducer.tries(), shell_word(options.folder)));
  return status;
}

Candidate launch_in(const std::string& path, std::uint64_t index) try {
  const trace::Reader reader = trace::Reader::of_file(path);
  return Candidate::of(reader, trace::step_at(reader, index));
} catch (const trace::Damage& damage) {
  throw UsageError("{}", trace::explain(damage, path));
}

int reduce(const Options& options) try {
  if (options.command.empty() || options.folder.empty() || options.driver.empty()) {
    throw UsageError(
        "reduce needs a driver, a trace, a command's number and a folder; try 'refcl reduce --driver D TRACE 0 -o "
        "DIR'");
  }
  const std::uint64_t index = command_number(options.command);
  options.judge.require_usable();
  return reduce_launch(options, launch_in(options.trace, index));
} catch (const std::system_error& error) {
  throw UsageError("cannot write a temporary file: {}; make room, or set TMPDIR", error.code().message());
}

}  // namespace

Subcommand add_reduce(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("reduce", "Shrink a launch that a driver gets wrong, for a bug report");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  parser->add_option("TRACE", options->trace, "A file that 'refcl record' wrote")->type_name("");
  parser->add_option("COMMAND", options->command, "Its number, as 'refcl compare' gives it")->type_name("");
  parser
      ->add_option(
          "--driver", options->driver,
          "The driver with the fault: the path of an .icd file or a library,\nor part of an installed platform's name")
      ->type_name("D");
  parser->add_option("--index", options->index, "Which of the driver's devices, from 0")->type_name("N");
  parser->add_option("-o,--output", options->folder, "The folder to write, which is made if need be")->type_name("DIR");
  parser->add_option("--jobs", options->jobs, "Variants that are tried at once (default: one for each CPU, up to 16)")
      ->type_name("N")
      ->check(CLI::Range(1U, 1024U).description(""));
  options->judge.add_to(*parser);
  return {parser, [options](const std::vector<std::string>& tail) {
            if (tail.size() > 1) throw UsageError("reduce runs no application, so nothing may follow '--'");
            return reduce(*options);
          }};
}

}  // namespace refcl::cli
