#include "oracle/judge/plan.hpp"

#include <algorithm>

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

template <class Key>
bool comes_later(const std::map<Key, std::uint64_t>& last_uses, const Key& key, const trace::Step& step) {
  const auto known = last_uses.find(key);
  return known != last_uses.end() && known->second > step.index;
}

}  // namespace

struct Plan::Outline {
  Outline(const trace::Step& step, bool is_wanted)
      : index(step.index), is_wanted(is_wanted), is_unordered(!step.unordered.empty()) {
    for (const trace::Block& block : step.command.blocks) {
      if (block.kind != trace::Block::Kind::host)
        storages.emplace_back(StorageId(step.process, block.storage), block.began_blank);
    }
    if (step.command.is_launch()) build.emplace(step.process, step.command.launch.build);
  }

  std::uint64_t index;
  bool is_wanted;
  bool is_unordered;
  std::vector<std::pair<StorageId, bool>> storages;  // and whether each began blank
  std::optional<BuildId> build;
};

// A shard is one stretch of the trace. So it compiles few kernels, and needs few launches of the other shards.
Plan::Plan(const trace::Reader& reader, trace::Only only, std::uint64_t shard, std::uint64_t shards)
    : only_(std::move(only)) {
  double total = 0;
  is_sound_ = for_each_step(reader, [&](const trace::Step& step) {
    ++commands_;
    has_launch_ |= step.command.is_launch();
    if (!only_.takes(step.index, step.command)) return;
    total += weight_of(step.command);
  });
  if (only_.takes_all() && shards == 1) {
    wanted_ = commands_;
    return;
  }
  double passed = 0;
  std::vector<Outline> outlines;
  for_each_step(reader, [&](const trace::Step& step) {
    bool is_wanted = only_.takes(step.index, step.command);
    if (is_wanted) {
      const double middle = passed + weight_of(step.command) / 2;
      passed += weight_of(step.command);
      is_wanted =
          std::min(static_cast<std::uint64_t>(middle / total * static_cast<double>(shards)) + 1, shards) == shard;
    }
    if (is_wanted && wanted_++ == 0) first_ = step.index;
    if (is_wanted) last_ = step.index;
    outlines.emplace_back(step, is_wanted);
  });
  for (; !outlines.empty(); outlines.pop_back()) note_needs(outlines.back());
}

// Backwards, since what a command needs, those that need it do too.
void Plan::note_needs(const Outline& outline) {
  bool passes_on = outline.is_wanted;
  bool may_race = false;
  for (const auto& [storage, began_blank] : outline.storages) {
    passes_on |= last_blank_uses_.contains(storage);
    may_race |= last_unordered_uses_.contains(storage);
  }
  for (const auto& [storage, began_blank] : outline.storages) {
    if (passes_on && began_blank) last_blank_uses_.try_emplace(storage, outline.index);
    if (outline.is_wanted && outline.is_unordered) last_unordered_uses_.try_emplace(storage, outline.index);
  }
  if (outline.build && (passes_on || may_race)) last_launches_.try_emplace(*outline.build, outline.index);
}

bool Plan::wants(const trace::Step& step) const {
  return wanted_ != 0 && first_ <= step.index && step.index <= last_ && only_.takes(step.index, step.command);
}

bool Plan::needs_usage_of(const trace::Step& step, const std::vector<Runs>& blank) const {
  const bool meets_blanks = !std::ranges::all_of(blank, &Runs::empty);
  return std::ranges::any_of(step.command.blocks, [&](const trace::Block& block) {
    const StorageId storage(step.process, block.storage);
    return (meets_blanks && comes_later(last_blank_uses_, storage, step)) ||
           comes_later(last_unordered_uses_, storage, step);
  });
}

bool Plan::needs_variables_of(const trace::Step& step) const {
  return comes_later(last_launches_, {step.process, step.command.launch.build}, step);
}

}  // namespace refcl::oracle
