// Random host programs: a seed has many, which share a process. One that fails is run again alone, and reduced.
#include "cli/fuzz/hunt.hpp"
#include "cli/support/installation.hpp"
#include "cli/support/text.hpp"
#include "oracle/fuzz/graphs/script.hpp"
#include "oracle/fuzz/graphs/traits.hpp"
#include "support/log.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using fuzz::Graph;

constexpr Fault::Subject kSubject = Fault::Subject::host_program;
constexpr std::uint64_t kGraphsOfSeed = 25;
// A fault may depend on timing.
constexpr unsigned kRoundsAlone = 500;
constexpr int kAttempts = 3;
// No round needs thousands of turns on a processor.
constexpr Seconds kLeastTurn(0.002);
// A program may leave damage that only a later one meets.
constexpr std::size_t kSuspectedGraphs = 3;

// A round takes milliseconds once the kernels are built, so it needs far less patience than a compiler.
Seconds suspicion_limit(const Hunt& hunt) { return std::max(hunt.limit / 10, Seconds(0.5)); }

struct Played {
  Finished finished;
  std::size_t rounds;  // that have begun
  Symptom symptom;
};

// `limit` is for each round.
Played play(const Hunt& hunt, std::span<const Graph> graphs, unsigned rounds, const fs::path& folder, Seconds limit) {
  std::string scripts;
  for (const Graph& graph : graphs) scripts += script_of(graph) + '\n';
  fs::create_directories(folder);
  write_file(folder / "scripts", scripts);
  write_file(folder / "scripts.progress", "");
  const auto begun = [&] { return fs::file_size(folder / "scripts.progress"); };
  std::size_t known = 0;
  Seconds since(0);
  const auto makes_progress = [&](Seconds now) {
    if (const std::size_t count = begun(); std::exchange(known, count) != count) since = now;
    return now - since < (known == 0 ? hunt.long_limit() : limit);
  };
  const Finished finished =
      hunt.trials.run_on_driver(kFuzzProgram, {folder / "scripts", std::to_string(rounds)},
                                {.seconds = Seconds(0), .grace_period = makes_progress, .least_turn = kLeastTurn});
  return {finished, begun(), begun() != 0 ? Symptom::of(finished, limit) : Symptom()};
}

Symptom play_alone(const Hunt& hunt, const Graph& graph, Seconds limit) {
  return play(hunt, {&graph, 1}, kRoundsAlone, hunt.scratch / "host", limit).symptom;
}

void report(const Hunt& hunt, std::uint64_t seed, const Graph& graph, const Symptom& symptom) {
  Fault& fault = hunt.faults.add(kSubject, symptom, seed);
  const auto save = [&](const Graph& shown) {
    fault.size = counted(shown.nodes.size(), "event");
    const std::string comment =
        fmt::format("A host program for {}. There it gives a {}.", hunt.faults.driver(), fault.symptom.sentence());
    write_file(fault.folder / "command.c", fuzz::c_program_of(script_of(shown), kAttempts * kRoundsAlone, comment));
    hunt.faults.save(fault);
  };
  save(graph);
  if (hunt.may_reduce(symptom)) {
    print_message(fmt::format("seed {}: reducing a host program's {}", seed, symptom.name()));
    const Deadline deadline = hunt.reduction_deadline();

    Graph best = graph;
    shrink(graph, [&](const Graph& simpler) {
      if (deadline.is_over() || play_alone(hunt, simpler, suspicion_limit(hunt)) != symptom) return false;
      best = simpler;
      return true;
    });
    const Fault::Reduced reduced = deadline.is_over() ? Fault::Reduced::partly : Fault::Reduced::fully;
    for (int attempt = 0; attempt < kAttempts && fault.reduced == Fault::Reduced::no; ++attempt) {
      const Symptom last = play_alone(hunt, best, hunt.limit);
      if (last != symptom) continue;
      fault.symptom = last;
      fault.reduced = reduced;
      fault.uses = traits_of(best);
      save(best);
    }
  }
  hunt.faults.conclude(fault);
}

void investigate(const Hunt& hunt, std::uint64_t seed, std::span<const Graph> graphs, const Played& played) {
  const auto& [finished, begun, symptom] = played;
  if (finished.succeeded()) return hunt.faults.count_run(kSubject, graphs.size());
  if (symptom.kind == Symptom::Kind::none) {
    const std::string errors(trim(finished.errors));
    return hunt.faults.count_undecided(
        seed, fmt::format("a host program {} ({})", finished.ending(), errors.substr(0, errors.find('\n'))));
  }
  hunt.faults.count_run(kSubject, begun);
  if (Fault* same = hunt.faults.find_by_message(kSubject, symptom)) return hunt.faults.add_seed(*same, seed);
  for (std::size_t back = 1; back <= std::min(begun, kSuspectedGraphs); ++back) {
    const Symptom again = play_alone(hunt, graphs[begun - back], hunt.limit);
    if (again.kind == Symptom::Kind::none) continue;
    Fault* same = hunt.faults.find_by_message(kSubject, again);
    return same != nullptr ? hunt.faults.add_seed(*same, seed) : report(hunt, seed, graphs[begun - back], again);
  }
  hunt.faults.count_undecided(seed, fmt::format("a host program's fault did not come again ({})", symptom.sentence()));
}

}  // namespace

FollowUp try_host_programs(const Hunt& hunt, std::uint64_t seed, const std::list<Fault>& known,
                           const fs::path& folder) {
  std::vector<Graph> graphs;
  for (std::uint64_t index = 0; index < kGraphsOfSeed; ++index) {
    Graph& graph = graphs.emplace_back(fuzz::generate_graph(seed * kGraphsOfSeed + index, hunt.target));
    // A known fault would end the process, and hide all others.
    for (const Fault& fault : known) {
      if (fault.subject == kSubject) avoid(graph, fault.uses);
    }
  }
  return [&hunt, seed, graphs, played = play(hunt, graphs, 1, folder, suspicion_limit(hunt))] {
    investigate(hunt, seed, graphs, played);
  };
}

}  // namespace refcl::cli
