#include "oracle/judge/repeats.hpp"

namespace refcl::oracle {
namespace {

// In bytes, roughly.
constexpr std::size_t kMostWeight = 16 << 20;
constexpr std::size_t kWeightOfEntry = 2048;

bool can_repeat(const trace::Step& step) {
  return step.command.is_launch() && step.outcome == trace::Step::Outcome::complete;
}

std::string key_of(const trace::Step& step) { return encode(step.command) + encode(trace::Results{step.after}); }

std::size_t weight_of(const std::vector<Runs>& blank, const Examination& examination) {
  std::size_t runs = 0;
  for (const Runs& bytes : blank) runs += bytes.runs().size();
  for (const Usage& usage : examination.usage) {
    for (const Runs* bytes : {&usage.read, &usage.written, &usage.atomic, &usage.blank}) runs += bytes->runs().size();
  }
  std::size_t weight = kWeightOfEntry * (1 + examination.errors.size()) + runs * sizeof(Runs::Run);
  for (const Difference& difference : examination.judgement.differences)
    weight += std::span(difference.picture.cells).size_bytes();
  return weight;
}

}  // namespace

std::optional<Examination> Repeats::find(const trace::Step& step, const std::vector<Runs>& blank) const {
  if (!can_repeat(step)) return std::nullopt;
  const std::string key = key_of(step);
  const auto entry = state_.with_lock([&](const State& state) {
    const auto known = state.entries.find(key);
    return known != state.entries.end() ? known->second : nullptr;
  });
  if (!entry || entry->blank != blank) return std::nullopt;
  Examination examination = entry->examination;
  examination.judgement.index = step.index;
  examination.judgement.seconds = 0;
  return examination;
}

void Repeats::add(const trace::Step& step, const std::vector<Runs>& blank, const Examination& examination) {
  if (!can_repeat(step) || examination.has_met_shortage) return;
  std::string key = key_of(step);
  const std::size_t weight = key.size() + weight_of(blank, examination);
  if (weight > kMostWeight) return;
  auto entry = std::make_shared<const Entry>(Entry{blank, examination});
  state_.with_lock([&](State& state) {
    if (state.weight + weight > kMostWeight) state = {};
    state.weight += weight;
    state.entries[std::move(key)] = std::move(entry);
  });
}

}  // namespace refcl::oracle
