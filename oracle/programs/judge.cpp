// refcl-judge: the work of `refcl compare` and `refcl extract`, in a program that has the driver built in.
//
//   refcl-judge TRACE SHOWN_AS ULPS ABSOLUTE RELATIVE compare REPORT STRICT CAVEAT
//   refcl-judge TRACE SHOWN_AS ULPS ABSOLUTE RELATIVE extract COMMAND FOLDER
#include <fcntl.h>
#include <unistd.h>

#include "oracle/report/c_program.hpp"
#include "oracle/report/report.hpp"
#include "support/exit_status.hpp"
#include "support/findings/report_name.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"

namespace refcl::oracle {
namespace {

// Reads ahead, so that a trace that will be refused costs no earlier report.
bool is_worth_a_report(trace::Reader ahead) try {
  bool has_command = false;
  while (ahead.next()) has_command = true;
  return has_command;
} catch (const trace::Damage&) {
  return false;
}

int compare(trace::Reader& reader, Judge& judge, const std::string& name, const std::string& report, bool is_strict,
            const std::string& caveat) {
  std::vector<std::unique_ptr<Report>> reports;
  if (!report.empty() && is_worth_a_report(reader))
    reports.push_back(is_html(report) ? html_report(report, name) : json_lines_report(report));
  reports.push_back(text_report(name));
  Totals totals;
  totals.caveat = caveat;
  while (const std::optional<trace::Step> step = reader.next()) {
    const Judgement judgement = judge.judge(*step);
    totals.add(judgement);
    for (const auto& each : reports) each->add(judgement);
  }
  totals.cut = reader.cut();
  for (const auto& each : reports) each->finish(totals);

  if (totals.first_error) return kErrorFound;
  if (totals.commands == 0)
    throw UsageError("nothing was judged: the trace has no command; record a run that enqueues some");
  if (totals.commands == totals.of(Verdict::not_judged)) throw UsageError("nothing was judged; the warnings say why");
  return is_strict && totals.of(Verdict::same) != totals.commands ? kErrorFound : kSuccess;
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

int run(const std::vector<std::string>& words) try {
  // What the kernels print was printed when they were recorded.
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  trace::Reader reader = trace::Reader::of_file(words[0]);
  Judge judge(reader, {std::stoull(words[2]), std::stod(words[3]), std::stod(words[4])});
  if (words[5] == "extract") return extract(reader, judge, std::stoull(words[6]), words[7]);
  return compare(reader, judge, words[1], words[6], words[7] == "1", words.at(8));
} catch (const trace::Damage& damage) {
  throw UsageError("{}", trace::explain(damage, words[1].empty() ? words[0] : words[1]));
} catch (const std::bad_alloc&) {
  throw UsageError("a command of the trace needs more memory than this machine has; judge it on a larger one");
}

}  // namespace
}  // namespace refcl::oracle

int main(int argc, char** argv) try {
  if (argc != 9 && argc != 10) throw refcl::UsageError("this program is a part of 'refcl compare'; use that");
  return refcl::oracle::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  refcl::print_message(fmt::format("error: {}", refcl::oracle::printable(error.what())));
  return refcl::kWrongUsage;
}
