// `refcl extract`: writes one command of a trace as a stand-alone C program.
#include "cli/oracle/judging.hpp"
#include "support/exit_status.hpp"

namespace refcl::cli {
namespace {

constexpr const char* kExamples =
    R"(DIR gets command.c, and large data as .bin files. The program needs only an OpenCL driver. It checks the result
against refcl's, with room for what the specification leaves open, and exits with 1 if it is wrong.

Examples:
  refcl compare --driver pocl -o app.trace -- ./app
  refcl extract app.trace 0 -o reproducer)";

struct Options {
  std::string trace;
  std::string command;
  std::string folder;
  JudgeOptions judge;
};

int extract(const Options& options) {
  if (options.command.empty() || options.folder.empty())
    throw UsageError("extract needs a trace, a command's number and a folder; try 'refcl extract TRACE 0 -o DIR'");
  const std::uint64_t index = command_number(options.command);
  options.judge.require_usable();
  return options.judge.run(
      {.trace = options.trace, .shown_as = options.trace, .command = index, .folder = options.folder});
}

}  // namespace

Subcommand add_extract(CLI::App& command) {
  CLI::App* parser = command.add_subcommand("extract", "Write one command of a trace as a C program for a bug report");
  parser->footer(kExamples);
  const auto options = std::make_shared<Options>();
  parser->add_option("TRACE", options->trace, "A file that 'refcl record' wrote")->type_name("");
  parser->add_option("COMMAND", options->command, "Its number, as 'refcl compare' gives it")->type_name("");
  parser->add_option("-o,--output", options->folder, "The folder to write, which is made if need be")->type_name("DIR");
  options->judge.add_to(*parser);
  return {parser, [options](const std::vector<std::string>& tail) {
            if (tail.size() > 1) throw UsageError("extract runs no application, so nothing may follow '--'");
            return extract(*options);
          }};
}

}  // namespace refcl::cli
