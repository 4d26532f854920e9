#include "oracle/judge/plan.hpp"

namespace refcl::oracle {
namespace {

// Roughly what it costs to judge, in transfers of a page.
double weight_of(const trace::Command& command) {
  const double of_data = static_cast<double>(command.bytes()) / (64 << 10);
  return 1 + of_data + (command.is_launch() ? 16 + static_cast<double>(command.launch.work_items()) / 256 : 0);
}

// Returns whether all of the trace could be read.
bool for_each_step(trace::Reader reader, const std::function<void(const trace::Step&)>& visit) try {
  while (const std::optional<trace::Step> step = reader.next()) visit(*step);
  return true;
} catch (const trace::Damage&) {
  return false;
}

}  // namespace

// A shard is one stretch of the trace. So it compiles few kernels, and needs few launches of the other shards.
Plan::Plan(const trace::Reader& reader, trace::Only only, std::uint64_t shard, std::uint64_t shards)
    : only_(std::move(only)) {
  double total = 0;
  is_sound_ = for_each_step(reader, [&](const trace::Step& step) {
    ++commands_;
    has_launch_ |= step.command.is_launch();
    if (!only_.takes(step.index, step.command)) return;
    ++named_;
    total += weight_of(step.command);
  });
  if (named_ == commands_ && shards == 1) {
    wanted_ = commands_;
    return;
  }
  double passed = 0;
  for_each_step(reader, [&](const trace::Step& step) {
    if (!only_.takes(step.index, step.command)) return;
    const double middle = passed + weight_of(step.command) / 2;
    passed += weight_of(step.command);
    if (std::min(static_cast<std::uint64_t>(middle / total * static_cast<double>(shards)) + 1, shards) != shard) return;
    if (wanted_++ == 0) first_ = step.index;
    last_ = step.index;
    note_needs(step);
  });
}

void Plan::note_needs(const trace::Step& step) {
  for (const trace::Block& block : step.command.blocks) {
    Uses& uses = storages_[{step.process, block.storage}];
    uses.last = step.index;
    if (!step.unordered.empty()) uses.last_unordered = step.index;
  }
  if (step.command.is_launch()) builds_[{step.process, step.command.launch.build}] = step.index;
}

bool Plan::wants(const trace::Step& step) const {
  return wanted_ != 0 && first_ <= step.index && step.index <= last_ && only_.takes(step.index, step.command);
}

bool Plan::needs_usage_of(const trace::Step& step, const std::vector<Runs>& blank) const {
  for (std::size_t index = 0; index < blank.size(); ++index) {
    const auto known = storages_.find({step.process, step.command.blocks[index].storage});
    if (known == storages_.end()) continue;
    const auto [last, last_unordered] = known->second;
    if ((last > step.index && !blank[index].empty()) || last_unordered > step.index) return true;
  }
  return false;
}

bool Plan::needs_variables_of(const trace::Step& step) const {
  const auto known = builds_.find({step.process, step.command.launch.build});
  return known != builds_.end() && known->second > step.index;
}

}  // namespace refcl::oracle
