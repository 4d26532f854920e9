// `refcl reduce`: shrinks a launch whose verdict is driver-differs.
#include <cstring>

#include "cli/oracle/recording.hpp"
#include "cli/reduce/result_folder.hpp"
#include "cli/reduce/trial.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/parallel.hpp"
#include "oracle/reduce/reduction.hpp"
#include "oracle/trace/selection.hpp"
#include "support/host.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using oracle::Candidate;

constexpr const char* kExamples =
    R"(It removes parts of the source, work-items and data. A step is kept only if the checker finds nothing new and the
driver's result is still wrong. DIR gets kernel.cl, and command.c as from 'refcl extract'. Both are brought up to date
every ten seconds, so you can stop at any time.

This runs hundreds of variants of the trace's kernel on the driver.

Examples:
  refcl compare --driver pocl -o app.trace -- ./app
  refcl reduce --driver pocl app.trace 0 -o small)";

constexpr Seconds kBetweenSaves(10);

// A step may take this much longer than it did for the best launch before it counts as endless.
constexpr double kPatience = 3;
constexpr Seconds kLeastPatience(2);

struct Options {
  std::string trace;
  std::string command;
  std::string folder;
  std::string driver;
  unsigned index = 0;
  unsigned jobs = std::min(host_share().cpus, 16U);
  JudgeOptions judge;
};

struct OutOfTime : std::exception {};

class ScratchFolder {
 public:
  ScratchFolder() {
    std::error_code error;
    std::string name = fs::temp_directory_path(error) / "refcl-reduce-XXXXXX";
    if (error || mkdtemp(name.data()) == nullptr)
      throw UsageError("cannot make a temporary folder: {}; set TMPDIR",
                       error ? error.message() : std::strerror(errno));
    path = fs::absolute(name);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  fs::path path;
};

std::string size_of(const Candidate& candidate) {
  return fmt::format("{}, {} and {}", counted(candidate.lines(), "line"),
                     counted(candidate.command.launch.work_items(), "work-item"),
                     counted(candidate.command.bytes(), "byte"));
}

class Reducer {
 public:
  Reducer(const Options& options, Candidate start)
      : options_(options),
        result_(options.folder),
        trials_(find_drivers({options.driver}).front(), options.index, options.judge, scratch_.path / "cache"),
        best_(std::move(start)) {}

  int run() {
    const std::string size_before = size_of(best_);
    const Trial first = trials_.run(best_, nullptr, folder_of(0), {time_left(), time_left(), time_left()});
    if (!first.shows_fault() && time_left() <= Seconds(0)) {
      print_message(fmt::format("timeout after {} s; nothing was reduced", options_.judge.timeout));
      return kTimedOut;
    }
    if (!first.shows_fault())
      throw UsageError("command {} cannot be reduced: {}", options_.command, printable(first.objection));
    keep(first, 0, true);
    save();

    int status = kSuccess;
    try {
      oracle::Reduction(best_, first.survey, options_.jobs, std::bind_front(&Reducer::try_all, this)).run();
    } catch (const OutOfTime&) {
      print_message(fmt::format("timeout after {} s; more time may make it smaller", options_.judge.timeout));
      status = kTimedOut;
    } catch (const Interrupted&) {
      print_message(fmt::format("interrupted; {} has the launch as it was last reported", shell_word(options_.folder)));
      throw;
    }
    save();
    if (warnings_ != 0)
      print_message(
          "warning: the checker or the compiler warned of the first kernel, and still does; make sure that the fault "
          "is not that");
    print_message(fmt::format(
        "reduced {} to {}, in {} tries\n  run it with: cd {} && cc command.c -lOpenCL -o command && ./command",
        size_before, size_of(best_), tries_, shell_word(options_.folder)));
    return status;
  }

 private:
  fs::path folder_of(std::size_t job) const { return scratch_.path / std::to_string(job); }
  Seconds time_left() const { return time_limit(options_.judge.timeout) - (Clock::now() - start_); }

  std::optional<oracle::Reduction::Success> try_all(std::span<const Candidate> candidates,
                                                    const oracle::Survey& of_best) {
    if (time_left() <= Seconds(0)) throw OutOfTime();
    std::vector<Trial> trials;
    for_each_in_order(
        candidates.size(), options_.jobs,
        [&](std::size_t job) { return trials_.run(candidates[job], &of_best, folder_of(job), patience_); },
        [&](Trial trial) { trials.push_back(std::move(trial)); });
    tries_ += trials.size();
    std::optional<oracle::Reduction::Success> success;
    if (const auto found = std::ranges::find_if(trials, &Trial::shows_fault); found != trials.end()) {
      success = {static_cast<std::size_t>(found - trials.begin()), found->survey};
      keep(*found, success->index, candidates[success->index].source() != best_.source());
      best_ = candidates[success->index];
    }
    if (!is_saved_ && Clock::now() - last_save_ >= kBetweenSaves) {
      save();
      print_message(fmt::format("{} after {} tries", size_of(best_), tries_));
    }
    return success;
  }

  void keep(const Trial& trial, std::size_t job, bool is_new_source) {
    fs::rename(Trials::recording_in(folder_of(job)), Trials::recording_in(scratch_.path));
    // Caches serve a launch whose source has not changed, so its times say little.
    for (std::size_t step = 0; step < patience_.size(); ++step)
      patience_[step] =
          std::max(kLeastPatience + kPatience * trial.times[step], is_new_source ? Seconds() : patience_[step]);
    command_ = trial.command;
    warnings_ = trial.survey.warnings;
    is_saved_ = false;
  }

  void save() {
    if (std::exchange(is_saved_, true)) return;
    const fs::path program = scratch_.path / "program";
    fs::remove_all(program);
    trials_.extract(Trials::recording_in(scratch_.path), command_, program);
    result_.replace(best_, program);
    last_save_ = Clock::now();
  }

  const Options& options_;
  const Clock::time_point start_ = Clock::now();
  ResultFolder result_;
  const ScratchFolder scratch_;
  const Trials trials_;
  StepTimes patience_ = {};
  std::uint64_t tries_ = 1;

  Candidate best_;
  std::uint64_t command_ = 0;  // in its recording
  std::uint64_t warnings_ = 0;
  bool is_saved_ = false;
  Clock::time_point last_save_;
};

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
  return Reducer(options, launch_in(options.trace, index)).run();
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
