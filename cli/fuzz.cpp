// `refcl fuzz`: hunts for a driver's faults with random programs that are well defined.
#include <sys/resource.h>

#include "cli/fuzz/hunt.hpp"
#include "cli/reduce/scratch_folder.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/parallel.hpp"
#include "cli/support/text.hpp"
#include "oracle/trace/encoding.hpp"
#include "support/exit_status.hpp"
#include "support/host.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExamples =
    R"(Each seed gives a kernel, which is judged as by 'refcl compare', and 25 host programs of queues, events and callbacks.
Each distinct wrong result, refused build, broken rule, crash or hang is reduced, and gets a folder in DIR with a
report and a C program. Ctrl-C keeps what has been found. The exit status is 66 if that is anything.

This runs programs that are meant to break the driver. A GPU's may take the display with it.

Examples:
  refcl fuzz --driver pocl --seeds 0:100 -o faults
  refcl fuzz --driver pocl --seeds 100: --time 3600 -o faults)";

constexpr Seconds kBetweenProgress(30);
constexpr Seconds kDescribingLimit(60);
constexpr std::uint64_t kSeedsOfJob = 4;       // between two looks at the known faults
constexpr std::uint64_t kSeedsPerCache = 100;  // no program comes twice, so the drivers' caches only grow
constexpr std::uint64_t kNoEnd = UINT32_MAX;

struct Options {
  std::string driver = "refcl";
  unsigned index = 0;
  std::string seeds;
  std::string folder;
  std::string only;
  double time = 0;
  double timeout = 10;
  double reduce_time = 300;
  std::optional<unsigned> jobs;
  bool is_unbounded = false;
};

struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t end = kNoEnd;
};

// Without --seeds, --time ends the hunt if it is given.
Seeds seeds_in(const Options& options) {
  const std::string_view text =
      options.seeds.empty() ? (options.time != 0 ? "0:" : "0:100") : std::string_view(options.seeds);
  const std::size_t colon = text.find(':');
  Seeds seeds;
  bool is_read = parse_number(text.substr(0, colon), seeds.first);
  if (colon == std::string_view::npos) seeds.end = seeds.first + 1;
  if (colon < text.size() - 1) is_read &= parse_number(text.substr(colon + 1), seeds.end);
  if (!is_read || seeds.first >= seeds.end || seeds.end > kNoEnd)
    throw UsageError("--seeds needs A:B for the seeds from A to before B, A: or A, with numbers below 2^32, not '{}'",
                     printable(text));
  return seeds;
}

Seconds seconds_in(std::string_view option, double seconds, double least) {
  if (!(seconds >= least && seconds <= 1e7))
    throw UsageError("{} must be from {} to 10000000 seconds, not {}", option, least, seconds);
  return Seconds(seconds);
}

fuzz::Target describe(const Trials& trials, const Driver& driver, const fs::path& scratch) {
  const Finished finished = trials.run_on_driver(kFuzzProgram, {scratch / "target"}, {kDescribingLimit});
  if (finished.succeeded()) return trace::decode<fuzz::Target>(contents_of(scratch / "target"));
  constexpr std::string_view kOwnError = "refcl: error: ";
  const std::size_t start = finished.errors.find(kOwnError);
  if (start != std::string::npos)
    throw UsageError("{}", trim(std::string_view(finished.errors).substr(start + kOwnError.size())));
  throw UsageError("{} cannot describe its device: the process {}", driver.platform, finished.ending());
}

// `seeds` is left with those that have not been tried.
void run_seeds(const Hunt& hunt, const std::vector<decltype(&try_kernel)>& kinds, Seeds& seeds) {
  Deadline next_progress(kBetweenProgress);
  for (std::uint64_t cached = 0; seeds.first < seeds.end && !hunt.end.is_over();) {
    const std::uint64_t first = seeds.first;
    const std::uint64_t count = std::min(hunt.jobs == 1 ? 1 : hunt.jobs * kSeedsOfJob, seeds.end - first);
    const std::list<Fault> known = hunt.faults.all();
    std::size_t followed = 0;
    for_each_in_order(
        count * kinds.size(), hunt.jobs,
        [&](std::size_t job) -> FollowUp {
          if (hunt.end.is_over()) return {};
          return kinds[job % kinds.size()](hunt, first + job / kinds.size(), known, hunt.scratch / std::to_string(job));
        },
        [&](const FollowUp& follow_up) {
          if (!follow_up || hunt.end.is_over()) return;
          follow_up();
          seeds.first = first + ++followed / kinds.size();
          if (!next_progress.is_over()) return;
          print_message(fmt::format("at seed {}: {}", seeds.first, hunt.faults.progress()));
          next_progress = Deadline(kBetweenProgress);
        });
    cached += count;
    if (cached < kSeedsPerCache) continue;
    std::error_code ignored;
    fs::remove_all(hunt.scratch / "cache", ignored);
    cached = 0;
  }
}

int run_hunt(const Hunt& hunt, const Options& options, Seeds seeds) {
  std::vector<decltype(&try_kernel)> kinds;
  if (options.only != "hosts") {
    if (!hunt.target.obstacle.empty())
      throw UsageError("the kernels of {} cannot be judged: {}; try --only hosts", hunt.faults.driver(),
                       hunt.target.obstacle);
    require_working_compiler(hunt);
    kinds.push_back(try_kernel);
  }
  if (options.only != "kernels") kinds.push_back(try_host_programs);
  make_output_folder("-o", options.folder);

  const auto summarize = [&] {
    hunt.faults.print_summary();
    if (seeds.first < seeds.end)
      print_message(
          fmt::format("to go on: --seeds {}:{}", seeds.first, seeds.end != kNoEnd ? std::to_string(seeds.end) : ""));
  };
  try {
    run_seeds(hunt, kinds, seeds);
  } catch (const std::exception&) {
    summarize();
    throw;
  }
  summarize();
  if (!hunt.faults.all().empty()) return kErrorFound;
  if (!hunt.faults.has_judged_any()) throw UsageError("no program was judged, so the driver was not tested");
  return kSuccess;
}

int fuzz_driver(const Options& options) try {
  if (options.folder.empty()) throw UsageError("fuzz needs a folder; try 'refcl fuzz --driver D --seeds 0:100 -o DIR'");
  const Seeds seeds = seeds_in(options);
  const Deadline end(options.time != 0 ? seconds_in("--time", options.time, 0) : kNoLimit);
  const Seconds limit = seconds_in("--timeout", options.timeout, 0.1);
  const Seconds time_to_reduce = seconds_in("--reduce-time", options.reduce_time, 0);
  const JudgeOptions judge;
  judge.require_usable();
  const rlimit no_core_files = {0, 0};  // a crash is an ordinary outcome here
  setrlimit(RLIMIT_CORE, &no_core_files);

  const Driver driver = find_drivers({options.driver}).front();
  const ScratchFolder scratch("fuzz");
  const Trials trials(driver, options.index, judge, scratch.path / "cache");
  fuzz::Target target = describe(trials, driver, scratch.path);
  target.is_bounded = target.is_gpu && !options.is_unbounded;
  Faults faults(options.folder, target.device);
  const unsigned jobs = options.jobs.value_or(target.is_gpu ? 1 : std::min(host_share().cpus, 16U));
  return run_hunt({trials, target, faults, scratch.path, limit, time_to_reduce, end, jobs}, options, seeds);
} catch (const std::system_error& error) {
  throw UsageError("cannot write a temporary file: {}; make room, or set TMPDIR", error.code().message());
}

}  // namespace

Subcommand add_fuzz(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("fuzz", "Hunt for a driver's faults with random programs");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  parser->add_option("--driver", options->driver, kDriverHelp)->type_name("D");
  parser->add_option("--index", options->index, "Which of the driver's devices, from 0")->type_name("N");
  parser->add_option("--seeds", options->seeds, "From A to before B; A: has no end (default: 0:100, or 0: with --time)")
      ->type_name("A:B");
  parser->add_option("-o,--output", options->folder, "The folder for the faults, which is made if need be")
      ->type_name("DIR");
  parser->add_option("--only", options->only, "Only 'kernels', or only 'hosts'")
      ->type_name("WHAT")
      ->check(CLI::IsMember({"kernels", "hosts"}).description(""));
  parser->add_option("--time", options->time, "End the hunt after this time")->type_name("SECONDS");
  parser
      ->add_option("--timeout", options->timeout,
                   "When a host program counts as hanging; a kernel gets six times as\nlong. Waiting for a processor "
                   "does not count (default: 10)")
      ->type_name("SECONDS");
  parser
      ->add_option("--reduce-time", options->reduce_time,
                   "The most time for reducing a fault; 0 for none (default: 300)")
      ->type_name("SECONDS");
  parser
      ->add_option("--jobs", options->jobs,
                   "Programs that run at once (default: one for each CPU, up to 16; 1 on a GPU)")
      ->type_name("N")
      ->check(CLI::Range(1U, 1024U).description(""));
  parser->add_flag("--unbounded", options->is_unbounded,
                   "On a GPU too, use loops that retry an atomic, and reduce hangs");
  return {parser, [options](const std::vector<std::string>& tail) {
            if (tail.size() > 1) throw UsageError("fuzz runs no application, so nothing may follow '--'");
            return fuzz_driver(*options);
          }};
}

}  // namespace refcl::cli
