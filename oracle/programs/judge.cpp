// refcl-judge: the work of `refcl compare` and `refcl extract`, in a program that has the driver built in.
// It takes the arguments that judge_request.hpp names.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <thread>

#include "oracle/programs/judge_request.hpp"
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

// Reads ahead, so that a trace that will be refused costs no earlier report.
bool is_worth_a_report(trace::Reader ahead) try {
  bool has_command = false;
  while (ahead.next()) has_command = true;
  return has_command;
} catch (const trace::Damage&) {
  return false;
}

// The reports are finished once: at the trace's end, or at an interruption, when a kernel may be running for ever.
class Reports {
 public:
  Reports(std::vector<std::unique_ptr<Report>> reports, Totals totals)
      : reports_(std::move(reports)), totals_(std::move(totals)) {}

  void add(const Judgement& judgement) {
    const std::scoped_lock lock(mutex_);
    if (is_error(judgement.verdict) && !totals_.first_fault())
      tell_command(kOracleJournalVariable, {JournalEvent::Kind::error_verdict});
    totals_.add(judgement);
    for (const auto& report : reports_) report->add(judgement);
  }

  Totals finish(const std::string& early_end, const std::optional<trace::Refusal>& refusal = std::nullopt) {
    const std::scoped_lock lock(mutex_);
    totals_.early_end = early_end;
    totals_.refusal = refusal;
    for (const auto& report : std::exchange(reports_, {})) report->finish(totals_);
    return totals_;
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Report>> reports_;
  Totals totals_;
};

// The driver's threads take no signals, so the calling thread is the only other that could.
void finish_at_interruption(const std::shared_ptr<Reports>& reports) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (struct sigaction action = {}; sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([=] {
    int signal = 0;
    sigwait(&signals, &signal);
    _exit(reports->finish("the judging was interrupted").first_fault() ? kErrorFound : kNotTested);
  }).detach();
}

int compare(trace::Reader& reader, Judge& judge, const JudgeRequest& request) {
  const std::string& name = request.shown_as;
  const std::string& report = request.report;
  std::string caveat = request.caveat;
  std::vector<std::unique_ptr<Report>> views;
  if (!report.empty() && is_worth_a_report(reader))
    views.push_back(is_html(report) ? html_report(report, name) : json_lines_report(report));
  views.push_back(text_report(name));
  if (caveat.empty() && reader.exit_status() != 0)
    caveat = fmt::format("the application exited with status {}", reader.exit_status());
  const auto reports = std::make_shared<Reports>(std::move(views), Totals{.cut = reader.cut(), .caveat = caveat});
  finish_at_interruption(reports);
  std::string early_end;
  try {
    while (const std::optional<trace::Step> step = reader.next()) reports->add(judge.judge(*step));
  } catch (const trace::Damage& damage) {
    early_end = trace::explain(damage, name.empty() ? "of the application" : name);
  } catch (const std::bad_alloc&) {
    early_end = kOutOfMemory;
  }

  const Totals totals = reports->finish(early_end, reader.refusal());
  if (totals.first_fault()) return kErrorFound;
  if (!totals.shortfall().empty()) return kNotTested;
  return request.is_strict && totals.of(Verdict::same) != totals.commands ? kErrorFound : kSuccess;
}

int extract(trace::Reader& reader, Judge& judge, std::uint64_t index, const std::string& folder) {
  trace::Reader ahead = reader;
  std::optional<trace::Step> wanted;
  for (std::uint64_t count = 0; count <= index; ++count) {
    wanted = ahead.next();
    if (wanted) continue;
    if (count == 0) throw UsageError("there is no command {}: the trace has none", index);
    throw UsageError("there is no command {}: the trace has 0 to {}, and 'refcl compare' names them", index, count - 1);
  }
  for (std::uint64_t count = 0; count < index; ++count) judge.pass_over(reader.next().value(), *wanted);
  try {
    const Reproducer reproducer = judge.reproduce(*wanted);
    write_c_program(wanted->command, reproducer, folder);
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
  Judge judge(reader, {request.ulps, request.absolute, request.relative});
  if (!request.folder.empty()) return extract(reader, judge, request.command, request.folder);
  return compare(reader, judge, request);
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
