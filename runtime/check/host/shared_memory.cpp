#include "runtime/check/host/shared_memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/check/host/descriptions.hpp"
#include "runtime/exec/thread.hpp"

namespace refcl::check {
namespace {

constexpr std::size_t kPiece = std::size_t{64} << 10;
constexpr std::size_t kMaxUsers = 64;

// From its first byte to its last, as the host sees it.
Region on_host(const Operand& operand) {
  const Region& region = operand.region;
  return Region::linear(operand.memory ? operand.memory->on_host(region.start) : region.start, region.span());
}

bool encloses(const Region& outer, const Region& inner) {
  return outer.start <= inner.start && inner.start + inner.span() <= outer.start + outer.span();
}

// A kernel may never touch SVM that it can reach only through pointers in memory.
bool is_indirect(const Effect& effect, const Step& step) { return !effect.operand.argument && !step.kernel.empty(); }

}  // namespace

void SharedMemory::watch(const Context* context, const Storage& storage, std::byte* host, std::string description,
                         const CallStack& created) {
  auto watch = std::make_shared<Watch>(
      Watch{context, host, std::vector<std::byte>(storage.size()), std::move(description), &created, ++watches_made_});
  accept(*watch, Region::linear(host, storage.size()));
  if (watches_.size() >= next_sweep_) {
    std::erase_if(watches_, [](const auto& entry) { return entry.second.expired(); });
    next_sweep_ = 2 * watches_.size();
  }
  watches_.emplace(Place(std::bit_width(storage.size()), reinterpret_cast<std::uintptr_t>(host)), watch);
  storage.attachments().get<std::shared_ptr<Watch>>(std::move(watch));
}

std::shared_ptr<SharedMemory::Watch> SharedMemory::watch_of(const Operand& operand) {
  const auto* watch =
      operand.storage() != nullptr ? operand.storage()->attachments().find<std::shared_ptr<Watch>>() : nullptr;
  return watch != nullptr ? *watch : nullptr;
}

std::vector<std::shared_ptr<SharedMemory::Watch>> SharedMemory::oldest_first() const {
  std::vector<std::shared_ptr<Watch>> watches;
  for (const auto& [place, entry] : watches_) {
    if (std::shared_ptr<Watch> watch = entry.lock()) watches.push_back(std::move(watch));
  }
  std::ranges::sort(watches, {}, &Watch::number);
  return watches;
}

void SharedMemory::accept(Watch& watch, const Region& region) {
  const auto host = reinterpret_cast<std::uintptr_t>(watch.host);
  const auto start = reinterpret_cast<std::uintptr_t>(region.start);
  const std::uintptr_t begin = std::max(host, start);
  const std::uintptr_t end = std::min(host + watch.expected.size(), start + region.span());
  if (begin < end) read_foreign(watch.host + (begin - host), watch.expected.data() + (begin - host), end - begin);
}

void SharedMemory::accept(const Region& region) {
  const auto start = reinterpret_cast<std::uintptr_t>(region.start);
  for (auto entry = watches_.begin(); entry != watches_.end();) {
    const unsigned bits = entry->first.first;
    entry = watches_.lower_bound({bits, start - std::min(start, std::uintptr_t{1} << bits)});
    while (entry != watches_.end() && entry->first < Place(bits, start + region.span())) {
      const std::shared_ptr<Watch> watch = entry->second.lock();
      if (watch) accept(*watch, region);
      entry = watch ? std::next(entry) : watches_.erase(entry);
    }
    entry = watches_.lower_bound({bits + 1, 0});
  }
}

void SharedMemory::close_mapping(Watch& watch, const Ref<Mapping>& mapping) {
  if (std::erase(watch.write_mappings, mapping) != 0) accept(watch, mapping->host);
}

void SharedMemory::enqueued(const StepRef& step, const Effects& effects) {
  for (const Effect& effect : effects) {
    if (const std::shared_ptr<Watch> watch = effect.kind == Effect::Kind::unmap ? watch_of(effect.operand) : nullptr)
      step->when_unblocked.emplace_back([watch, mapping = effect.mapping] { close_mapping(*watch, mapping); });
  }
}

// Returns whether the memory is still there.
bool SharedMemory::verify(Watch& watch, const Region& region, const Step& step) {
  if (watch.free_watch && !watch.freed_at) watch.freed_at = watch.free_watch->take_free();
  if (!watch.freed_at && writes_.touch(region)) return true;
  const auto is_mapped = [&](const std::byte* address) {
    return std::ranges::any_of(watch.write_mappings, [&](const Ref<Mapping>& mapping) {
      return encloses(mapping->host, Region::linear(address, 1));
    });
  };
  std::vector<std::byte> piece(std::min(kPiece, region.span()));
  bool is_there = !watch.freed_at;
  std::size_t changed = 0;
  std::size_t first_changed = 0;
  const auto begin = static_cast<std::size_t>(region.start - watch.host);
  for (std::size_t offset = begin, end = begin + region.span(); is_there && offset < end; offset += kPiece) {
    const std::size_t size = std::min(kPiece, end - offset);
    is_there = read_foreign(watch.host + offset, piece.data(), size);
    if (!is_there || std::memcmp(piece.data(), &watch.expected[offset], size) == 0) continue;
    for (std::size_t i = 0; i < size; ++i) {
      const bool differs = std::exchange(watch.expected[offset + i], piece[i]) != piece[i];
      if (differs && !is_mapped(watch.host + offset + i) && changed++ == 0) first_changed = offset + i;
    }
  }
  if (is_there && changed == 0) return true;

  reporter_.report(FindingKind::host_pointer, watch.created->key() + step.stack->key(), [&] {
    const Note what = watch.freed_at ? Note{.text = "freed at", .stack = watch.freed_at->frames()}
                      : is_there
                          ? Note{fmt::format("{} bytes changed outside any mapping for writing, the first at byte {}",
                                             changed, first_changed)}
                          : Note{"its pages are gone"};
    return Finding{.message = fmt::format("the host {} the memory of {}, which {} still uses",
                                          is_there ? "changed or freed" : "freed", watch.description, step.name),
                   .kernel = step.kernel,
                   .notes = {what,
                             {.text = "it was created at", .stack = watch.created->frames()},
                             enqueued_at(step.name, step),
                             {"change it only while it is mapped, and free it only after every command that uses it"}}};
  });
  return is_there;
}

bool SharedMemory::may_run(const StepRef& step, const Effects& effects) {
  bool is_there = true;
  for (const Effect& effect : effects) {
    const auto& [kind, operand, source, mapping] = effect;
    const std::shared_ptr<Watch> watch = watch_of(operand);
    if (!watch || kind == Effect::Kind::keep || is_indirect(effect, *step)) continue;
    if (kind == Effect::Kind::unmap && !mapping->is_for_writing()) continue;
    // Writing an object from its own host memory is how the specification lets the host's changes in without a mapping.
    if (source && source->storage() == nullptr) accept(*watch, source->region);
    if (kind == Effect::Kind::map && !mapping->shows_contents()) accept(*watch, on_host(operand));
    is_there = verify(*watch, on_host(operand), *step) && is_there;
    if (kind != Effect::Kind::map) add_user(watch, step, operand);
  }
  return is_there;
}

// A later user of the same bytes stands for those before it.
void SharedMemory::add_user(const std::shared_ptr<Watch>& watch, const StepRef& step, const Operand& operand) {
  const Region region = on_host(operand);
  const Ref<Storage> svm(watch->context == nullptr ? operand.storage() : nullptr);
  watch->users.remove_if([&](const std::shared_ptr<User>& old) {
    return encloses(region, old->region) && HappensBefore::order(*old->step, *step) != HappensBefore::Order::none;
  });
  if (watch->users.size() == kMaxUsers) watch->users.pop_front();
  const std::weak_ptr<User> entry = watch->users.emplace_back(std::make_shared<User>(User{watch, step, region, svm}));
  step->when_known.emplace_back([this, entry] {
    const std::shared_ptr<User> user = entry.lock();
    if (!user) return;
    verify(*user->watch, user->region, *user->step);
    user->watch->users.remove(user);
  });
}

void SharedMemory::finished(const Effects& effects) {
  for (const Effect& effect : effects) {
    const std::shared_ptr<Watch> watch = effect.mapping ? watch_of(effect.operand) : nullptr;
    if (!watch || !effect.mapping->takes_changes()) continue;
    if (effect.kind == Effect::Kind::map) {
      watch->write_mappings.push_back(effect.mapping);
    } else {
      close_mapping(*watch, effect.mapping);
    }
  }
}

void SharedMemory::end_uses(Watch& watch) {
  for (const std::shared_ptr<User>& user : std::exchange(watch.users, {})) verify(watch, user->region, *user->step);
}

void SharedMemory::end_uses(const Storage& storage) {
  if (const auto* watch = storage.attachments().find<std::shared_ptr<Watch>>()) end_uses(**watch);
}

void SharedMemory::end_uses(const Context& context) {
  for (const std::shared_ptr<Watch>& watch : oldest_first()) {
    if (watch->context == &context) end_uses(*watch);
  }
}

// Leaving main with work in flight is no fault, although it frees main's variables.
void SharedMemory::verify_at_exit() {
  for (const std::shared_ptr<Watch>& watch : oldest_first()) {
    if (!is_on_this_threads_stack(watch->host)) end_uses(*watch);
  }
}

}  // namespace refcl::check
