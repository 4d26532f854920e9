#include "runtime/check/host/host_pointers.hpp"

#include <fmt/core.h>

#include <limits>

#include "runtime/check/host/descriptions.hpp"
#include "runtime/core/graph/command_event.hpp"

namespace refcl::check {
namespace {

// Where the command may change something. Only the parts that the host can see will matter.
std::vector<Region> regions_written_by(const Command& command, const Effects& effects) {
  if (command.place() == Command::Place::nowhere) return {};
  if (command.place() >= Command::Place::callbacks) {
    return {Region::linear(nullptr, std::numeric_limits<std::ptrdiff_t>::max())};  // the application's own code
  }
  std::vector<Region> regions;
  for (const auto& [kind, operand, source, mapping] : effects) {
    if (kind == Effect::Kind::map) regions.push_back(mapping->host);
    if (mapping) continue;
    // Where the device has its own copy of SVM, that takes the host's place for the time of any command.
    if (const Storage* storage = operand.storage(); storage != nullptr && second_copy_of(*storage) != nullptr) {
      regions.push_back(Region::linear(storage->data(), storage->size()));
    } else if (kind != Effect::Kind::read) {
      regions.push_back(operand.region);
    }
  }
  return regions;
}

bool is_only_read(const Region& region, const Footprint& footprint) {
  bool is_read = false;
  for (const Touched& touched : footprint) {
    const Storage& storage = *touched.storage;
    if (!overlap(region, Region::linear(storage.data(), storage.size()))) continue;
    if (!touched.written.empty() || !touched.atomic.empty() || second_copy_of(storage) != nullptr) return false;
    is_read = true;
  }
  return is_read;
}

}  // namespace

void HostPointers::created(const Memory& memory, const CallStack& stack) {
  if (memory.parent() != nullptr || memory.host_pointer() == nullptr || memory.uses_svm_pointer()) return;
  shared_.watch(&memory.context(), memory.storage(), static_cast<std::byte*>(memory.host_pointer()),
                fmt::format("{} with CL_MEM_USE_HOST_PTR", describe(&memory, memory.storage())), stack);
}

void HostPointers::svm_allocated(const Storage& storage, const CallStack& stack) {
  if (!svm_details_of(storage)->needs_mapping()) return;
  shared_.watch(nullptr, storage, storage.data(), describe(nullptr, storage), stack);
}

void HostPointers::announcing_destruction(const Object& object) {
  loans_.end_for(object);
  const auto* memory = dynamic_cast<const Memory*>(&object);
  if (memory != nullptr && memory->parent() == nullptr && !memory->uses_svm_pointer())
    shared_.end_uses(memory->storage());
  if (const auto* context = dynamic_cast<const Context*>(&object)) shared_.end_uses(*context);
}

void HostPointers::enqueued(const StepRef& step, const Submission& submission, const Effects& effects) {
  shared_.enqueued(step, effects);
  if (!submission.caller_waits) loans_.enqueued(step, submission.event.context(), effects);
}

void HostPointers::starting(const StepRef& step, const Command& command) {
  const Effects effects = command.effects();
  const bool loans_hold = loans_.may_run(*step);
  const bool memory_is_there = shared_.may_run(step, effects);
  if (!loans_hold || !memory_is_there) skipped_.insert(step.get());
  std::vector<Region> regions = regions_written_by(command, effects);
  for (const Region& region : regions) loans_.verify(region);
  writes_.begin(*step, std::move(regions));
}

void HostPointers::finished(const Step& step, const Effects& effects, const Footprint* footprint) {
  skipped_.erase(&step);
  for (const Region& region : writes_.end(step)) {
    // What changed under a kernel that only read it is the host's doing.
    if (!step.kernel.empty() && footprint != nullptr && is_only_read(region, *footprint)) continue;
    loans_.accept(region);
    shared_.accept(region);
  }
  if (footprint == nullptr) return loans_.terminated(step);
  // A kernel may have reached SVM or system memory that is not among its effects.
  for (const Touched& touched : *footprint) {
    if (step.kernel.empty() || (touched.written.empty() && touched.atomic.empty())) continue;
    const Region all = Region::linear(touched.storage->data(), touched.storage->size());
    if (is_system_memory(*touched.storage)) loans_.accept(all);
    if (touched.argument.empty() || is_system_memory(*touched.storage)) shared_.accept(all);
  }
  shared_.finished(effects);
  for (const auto& [kind, operand, source, mapping] : effects) {
    if (kind == Effect::Kind::free) loans_.end_within(operand.region);
    if (kind == Effect::Kind::unmap && operand.memory && operand.memory->host_pointer() == nullptr)
      loans_.end_within(mapping->host);
  }
}

void HostPointers::verify_at_exit() {
  loans_.verify_at_exit();
  shared_.verify_at_exit();
}

}  // namespace refcl::check
