// refcl-judge: the work of `refcl compare`, `extract` and `reduce`, in a program that has the driver built in.
// It takes the arguments that judge_request.hpp names.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <thread>

#include "oracle/judge/jobs.hpp"
#include "oracle/judge/surveying.hpp"
#include "oracle/programs/judge_request.hpp"
#include "oracle/replay/progress.hpp"
#include "oracle/report/c_program.hpp"
#include "oracle/report/report.hpp"
#include "runtime/exec/kernel_output.hpp"
#include "support/exit_status.hpp"
#include "support/findings/report_name.hpp"
#include "support/journal.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"
#include "support/shell_word.hpp"

namespace refcl::oracle {
namespace {

constexpr const char* kOutOfMemory =
    "a command of the trace needs more memory than this machine has; judge it on a larger one";

// The reports are finished once: at the trace's end, or at an interruption, when a kernel may be running for ever.
class Reports {
 public:
  Reports(std::vector<std::unique_ptr<Report>> reports, Totals totals, std::uint64_t commands)
      : reports_(std::move(reports)), totals_(std::move(totals)), progress_("judged", commands) {}

  void add(const Judgement& judgement) {
    const std::scoped_lock lock(mutex_);
    if (is_error(judgement.verdict) && !totals_.first_fault())
      tell_command(kOracleJournalVariable, {JournalEvent::Kind::error_verdict});
    totals_.add(judgement);
    progress_.advance();
    const auto add_to_all = [&] {
      for (const auto& report : reports_) report->add(judgement);
    };
    judgement.verdict == Verdict::same ? add_to_all() : progress_.out_of_the_way(add_to_all);
  }

  Totals finish(const std::string& early_end, const std::optional<trace::Refusal>& refusal = std::nullopt) {
    const std::scoped_lock lock(mutex_);
    progress_.stop();
    totals_.early_end = early_end;
    totals_.refusal = refusal;
    for (const auto& report : std::exchange(reports_, {})) report->finish(totals_);
    return totals_;
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Report>> reports_;
  Totals totals_;
  Progress progress_;
};

// The driver's threads take no signals, and all others start after this.
sigset_t block_interruptions() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (struct sigaction action = {}; sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void finish_at_interruption(const sigset_t& signals, const std::shared_ptr<Reports>& reports) {
  std::thread([=] {
    int signal = 0;
    sigwait(&signals, &signal);
    _exit(reports->finish("the judging was interrupted").first_fault() ? kErrorFound : kNotTested);
  }).detach();
}

Tolerance tolerance_of(const JudgeRequest& request) { return {request.ulps, request.absolute, request.relative}; }

// A trace that will be refused costs no earlier report.
std::vector<std::unique_ptr<Report>> open_reports(const trace::Reader& reader, const Plan& plan,
                                                  const JudgeRequest& request) {
  const std::string& report = request.report;
  std::vector<std::unique_ptr<Report>> views;
  if (!report.empty() && plan.is_sound() && plan.commands() != 0)
    views.push_back(is_html(report) ? html_report(report, request.shown_as, reader) : json_lines_report(report));
  if (!request.junit.empty()) {
    const std::string shard = request.shards != 1 ? fmt::format(" {}/{}", request.shard, request.shards) : "";
    views.push_back(junit_report(request.junit, "refcl compare" + shard, request.is_strict));
  }
  views.push_back(text_report(request.shown_as));
  return views;
}

int compare(trace::Reader& reader, const JudgeRequest& request) {
  const std::string& name = request.shown_as;
  const trace::Only only(request.only);
  only.require_each_in(reader);
  const Plan plan(reader, only, request.shard, request.shards);
  Totals start = {.cut = reader.cut(), .caveat = request.caveat, .left_out = plan.commands() - plan.wanted()};
  if (start.caveat.empty() && reader.exit_status() != 0)
    start.caveat = fmt::format("the application exited with status {}", reader.exit_status());
  std::vector<std::unique_ptr<Report>> views = open_reports(reader, plan, request);
  const sigset_t signals = block_interruptions();
  const auto reports = std::make_shared<Reports>(std::move(views), start, plan.wanted());
  finish_at_interruption(signals, reports);
  std::string early_end;
  try {
    Jobs(reader, plan, tolerance_of(request)).run(request.jobs, [&](const Judgement& one) { reports->add(one); });
  } catch (const trace::Damage& damage) {
    early_end = trace::explain(damage, name.empty() ? "of the application" : name);
  } catch (const std::bad_alloc&) {
    early_end = kOutOfMemory;
  }

  const Totals totals = reports->finish(early_end, plan.has_launch() ? std::nullopt : reader.refusal());
  if (totals.first_fault()) return kErrorFound;
  if (!totals.shortfall().empty()) return kNotTested;
  return request.is_strict && totals.of(Verdict::same) != totals.commands ? kErrorFound : kSuccess;
}

int extract(trace::Reader& reader, const JudgeRequest& request) {
  const std::uint64_t index = request.command;
  const std::string& folder = request.folder;
  trace::step_at(reader, index);
  const Plan plan(reader, trace::Only(std::to_string(index)));
  try {
    const auto [step, reproducer] = Jobs(reader, plan, tolerance_of(request)).reproduce();
    write_c_program(step.command, reproducer, folder);
    const Judgement& judgement = reproducer.judgement;
    if (judgement.verdict == Verdict::application_undefined) {
      print_message(printable(fmt::format("warning: {}", judgement.message())) +
                    "\n  so a driver may fail this program and still be right");
    }
    print_message(printable(fmt::format("wrote command {}, {}, whose verdict is {}", index, judgement.name,
                                        name_of(judgement.verdict))) +
                  fmt::format("\n  run it with: cd {} && cc {} -lOpenCL -o command && ./command", shell_word(folder),
                              kCProgramFile));
  } catch (const trace::Obstacle& obstacle) {
    throw UsageError("command {} cannot be extracted: {}", index, obstacle.what());
  }
  return kSuccess;
}

int run(const JudgeRequest& request) try {
  // What the kernels print was printed when they were recorded.
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  trace::Reader reader = trace::Reader::of_file(request.trace);
  if (!request.survey.empty()) {
    ReportFile(request.survey).write(survey(reader, trace::step_at(reader, 0)).encode());
    return kSuccess;
  }
  return request.folder.empty() ? compare(reader, request) : extract(reader, request);
} catch (const trace::Damage& damage) {
  throw UsageError("{}", trace::explain(damage, request.shown_as.empty() ? request.trace : request.shown_as));
} catch (const std::bad_alloc&) {
  throw UsageError("{}", kOutOfMemory);
}

}  // namespace
}  // namespace refcl::oracle

int main(int argc, char** argv) try {
  refcl::reserve_standard_streams();
  refcl::FailedAssertion::survive();
  const auto request = refcl::oracle::JudgeRequest::parse({argv + 1, argv + argc});
  if (!request) throw refcl::UsageError("this program is a part of 'refcl compare'; use that");
  return refcl::oracle::run(*request);
} catch (const std::exception& error) {
  refcl::print_message(fmt::format("error: {}", refcl::printable(error.what())));
  return refcl::kWrongUsage;
}
