#include "runtime/check/kernel/checked_launch.hpp"

#include <utility>

#include "runtime/check/kernel/byte_states.hpp"
#include "runtime/check/kernel/describe.hpp"
#include "runtime/check/kernel/shared_arguments.hpp"
#include "runtime/check/kernel/subject_text.hpp"
#include "runtime/core/memory/addressed_buffers.hpp"

namespace refcl::check::kernel {
namespace {

using abi::check::Space;

std::uint64_t product(const std::array<std::uint64_t, 3>& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

TouchedBytes*& touched_by(Subject& subject, Operation operation) {
  return subject.touched[static_cast<std::size_t>(operation)];
}

}  // namespace

CheckedLaunch::CheckedLaunch(const KernelCommand& command, const abi::check::Tables& tables, FindingKinds kinds,
                             FindingSink& sink, SvmOrderListener* listener)
    : command(command),
      tables(tables),
      kinds(kinds),
      group_count(product(command.running_launch().group_count)),
      capacity(product(command.running_launch().local_size)),
      format(tables.sites.size(), capacity, group_count),
      svm_order(command, tables, kinds.need_access_history(), listener),
      sink_(sink) {
  if (kinds.need_access_history()) order.emplace(group_count, capacity);
  subjects_.reserve(abi::check::kFirstArgument + command.targets().size() + tables.variables.size());
  subjects_.resize(abi::check::kFirstArgument);
  subjects_[abi::check::kUntracked].size = INT64_MAX;
  for (std::size_t index = 0; index < command.targets().size(); ++index) {
    subjects_.push_back(describe_argument(index));
    subjects_.back().argument = index;
  }
  for (const abi::check::Variable& variable : tables.variables) subjects_.push_back(describe_variable(variable));
  if (kinds.has(FindingKind::image_misuse)) report_shared_images(*this, sink);
}

CheckedLaunch::MarkShadow::MarkShadow(std::size_t size)
    : operations(Storage::allocate(std::max<std::size_t>(size, 1), 1)) {
  if (!operations) throw std::bad_alloc();
}

Subject CheckedLaunch::describe_argument(std::size_t index) {
  const KernelCommand::Target& target = command.targets()[index];
  const compiler::Argument& argument = command.info().arguments[index];
  if (target.svm) return describe_svm(target.svm);
  if (argument.kind == compiler::Argument::Kind::local_pointer) {
    Subject subject{.kind = Subject::Kind::local_argument, .space = Space::local, .size = target.local_size};
    std::memcpy(&subject.address, command.launch().arguments + argument.offset, sizeof(subject.address));
    return subject;
  }
  if (const void* pointer = command.pointer_without_target(index); pointer != nullptr && command.has_system_svm()) {
    if (const Ref<Storage> block = system_memory_.find(address_of(pointer))) return describe_svm(block);
  }
  if (!target.memory) return {.is_null = command.pointer_without_target(index) == nullptr};
  Subject subject = describe_memory(target.memory);
  subject.access = argument.access;
  return subject;
}

Subject CheckedLaunch::describe_memory(const Ref<Memory>& memory) {
  Subject subject{.kind = memory->type() == CL_MEM_OBJECT_BUFFER ? Subject::Kind::buffer : Subject::Kind::image,
                  .address = address_of(memory->data()),
                  .size = memory->size(),
                  .memory = memory,
                  .storage = Ref<Storage>(&memory->storage()),
                  .flags = memory->flags()};
  add_shadows(subject);
  return subject;
}

Subject CheckedLaunch::describe_svm(const Ref<Storage>& storage) {
  Subject subject{.kind = Subject::Kind::svm,
                  .address = address_of(storage->data()),
                  .size = storage->size(),
                  .storage = storage,
                  .flags = svm_flags_of(*storage)};
  add_shadows(subject);
  return subject;
}

Subject CheckedLaunch::describe_variable(const abi::check::Variable& variable) {
  Subject subject{.kind = Subject::Kind::variable,
                  .space = variable.space,
                  .address = variable.address,
                  .size = variable.size,
                  .variable = &variable};
  if (order && variable.space == Space::global)
    subject.history = history_of(&variable, variable.address, variable.size);
  if (kinds.need_footprints() && variable.space == Space::global) add_touched_bytes(subject, variable.size);
  if (tables.has_marks && variable.space == Space::global) {
    subject.marks = variable_marks_.emplace_back(variable.size).data();
    add_mark_shadow(subject, &variable, variable.size);
  }
  return subject;
}

void CheckedLaunch::add_shadows(Subject& subject) {
  const Storage& storage = *subject.storage;
  subject.shadow_offset = subject.address - address_of(storage.data());
  if (kinds.has(FindingKind::uninitialized))
    subject.states = may_be_written(storage) ? states_of(storage) : states_unless_written(storage);
  if (order && may_be_written(storage))
    subject.history = history_of(&storage, address_of(storage.data()), storage.size());
  if (tables.has_marks) subject.marks = marks_of(storage);
  if (tables.has_marks && may_be_written(storage)) add_mark_shadow(subject, &storage, storage.size());
  if (kinds.need_footprints() || kinds.has(FindingKind::aliasing) || kinds.has(FindingKind::image_misuse))
    add_touched_bytes(subject, storage.size());
}

void CheckedLaunch::add_touched_bytes(Subject& subject, std::size_t size) {
  for (const Operation operation : {Operation::read, Operation::write, Operation::atomic_write})
    touched_by(subject, operation) = &touched_.emplace_back(size);
}

void CheckedLaunch::add_mark_shadow(Subject& subject, const void* owner, std::size_t size) {
  MarkShadow& shadow = mark_shadows_.try_emplace(owner, size).first->second;
  subject.steering = &shadow.steering;
  subject.operations = reinterpret_cast<std::uint8_t*>(shadow.operations->data());
}

// SVM and addressed buffers can be reached through pointers that are no arguments.
bool CheckedLaunch::may_be_written(const Storage& storage) const {
  if (svm_details_of(storage) != nullptr || find_addressed_buffer(command.context(), storage.data())) return true;
  for (std::size_t index = 0; index < command.targets().size(); ++index) {
    const Ref<Memory>& memory = command.targets()[index].memory;
    if (memory && &memory->storage() == &storage && tables.written_arguments[index]) return true;
  }
  return false;
}

AccessHistory* CheckedLaunch::history_of(const void* owner, std::uint64_t address, std::size_t size) {
  return &histories_.try_emplace(owner, reinterpret_cast<std::byte*>(address), size).first->second;
}

const Subject* CheckedLaunch::find_svm(std::uint64_t address, bool takes_system_memory) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  Ref<Storage> storage = command.context().svm().find_for_kernel(pointer);
  const Ref<Memory> buffer = storage ? nullptr : find_addressed_buffer(command.context(), pointer);
  const std::scoped_lock lock(mutex_);
  if (!storage && !buffer && takes_system_memory && command.has_system_svm()) storage = system_memory_.find(address);
  const RefCounted* key = buffer ? static_cast<const RefCounted*>(buffer.get()) : storage.get();
  if (key == nullptr) return nullptr;
  if (!found_.contains(key)) found_.emplace(key, buffer ? describe_memory(buffer) : describe_svm(storage));
  return &found_.at(key);
}

void CheckedLaunch::add(const Incidents& incidents) {
  const std::scoped_lock lock(mutex_);
  incidents_.add(incidents);
}

void CheckedLaunch::add(const Leftovers& leftovers) {
  const std::scoped_lock lock(mutex_);
  std::ranges::copy(leftovers.unfinished_words, std::back_inserter(leftovers_.unfinished_words));
  std::ranges::copy(leftovers.undefined_bytes, std::back_inserter(leftovers_.undefined_bytes));
  leftovers_.steering |= leftovers.steering;
}

// In the order of the work-items, so that the one that is named does not depend on the threads.
void CheckedLaunch::add_unfinished_words() {
  std::ranges::sort(leftovers_.unfinished_words, {},
                    [](const Incident& word) { return std::tuple(word.side.actor, word.side.site, word.offset); });
  for (const Incident& word : leftovers_.unfinished_words) {
    const std::span states(word.subject->states + word.subject->shadow_offset + word.offset, word.size);
    if (std::ranges::all_of(states, [](std::uint8_t state) { return state == abi::check::kWritten; })) continue;
    incidents_.add(word);
    std::ranges::fill(states, abi::check::kWritten);
  }
}

void CheckedLaunch::hand_over(LaunchMarks& marks) const {
  const auto add_steering = [&](const Subject& subject) {
    if (subject.storage && subject.steering != nullptr)
      marks.steering[subject.storage.get()] = *subject.steering | leftovers_.steering;
  };
  for (const Subject& subject : subjects_) add_steering(subject);
  for (const auto& [storage, subject] : found_) add_steering(subject);
  std::map<std::uint32_t, std::string> sites;
  for (const auto& [hazard, subject, begin, end] : leftovers_.undefined_bytes) {
    if (!subject->storage) continue;
    if (!sites.contains(hazard)) sites[hazard] = key_of_hazard(*this, hazard);
    marks.explained.push_back(
        {sites[hazard], subject->storage, subject->shadow_offset + begin, subject->shadow_offset + end});
  }
}

void CheckedLaunch::tell_writers(const LaunchMarks& marks, const Footprint& footprint) {
  for (auto& [owner, history] : histories_) {
    const auto touched =
        std::ranges::find(footprint, owner, [](const Touched& one) -> const void* { return one.storage.get(); });
    if (touched == footprint.end()) continue;
    history.for_each_record([&](std::size_t begin, std::size_t end, Record record) {
      if (operation_of(record) == Operation::write)
        marks.note_writer(*touched->storage, begin, end, format.actor(record).group, format.item(record));
    });
  }
}

void CheckedLaunch::report() {
  const Incidents incidents = [&] {
    const std::scoped_lock lock(mutex_);
    return std::exchange(incidents_, {});
  }();
  report_incidents(*this, incidents, sink_);
}

Footprint CheckedLaunch::finish(LaunchMarks* marks) {
  add_unfinished_words();
  report();
  svm_order.finish();
  Footprint footprint;
  std::vector<std::size_t> arguments;
  const auto add_touched = [&](Subject& subject) {
    if (touched_by(subject, Operation::read) == nullptr) return;
    const Ref<Storage> storage =
        subject.variable == nullptr
            ? subject.storage
            : command.executable().storage_of_variable(reinterpret_cast<void*>(subject.address), subject.size);
    const bool has_name = subject.argument || subject.variable != nullptr;
    Touched touched{.storage = storage,
                    .memory = subject.memory,
                    .argument = !has_name          ? std::string()
                                : subject.argument ? name_of_argument(command.info(), *subject.argument)
                                                   : SubjectText(command.info(), subject).name(),
                    .read = touched_by(subject, Operation::read)->to_set(),
                    .written = touched_by(subject, Operation::write)->to_set(),
                    .atomic = touched_by(subject, Operation::atomic_write)->to_set(),
                    .released = svm_order.released_bytes(*storage, subject.history, order ? &*order : nullptr, format)};
    if (touched.read.empty() && touched.written.empty() && touched.atomic.empty()) return;
    footprint.push_back(std::move(touched));
    if (subject.argument) arguments.push_back(*subject.argument);
  };
  for (Subject& subject : subjects_) add_touched(subject);
  for (auto& [storage, subject] : found_) add_touched(subject);
  if (marks != nullptr && marks->note_writer) tell_writers(*marks, footprint);
  histories_.clear();
  if (kinds.has(FindingKind::image_misuse)) report_images_beside_their_buffers(*this, footprint, sink_);
  if (kinds.has(FindingKind::aliasing) && report_restrict_overlaps(*this, footprint, arguments, sink_))
    leftovers_.steering |= abi::check::kUndefined;
  if (marks != nullptr) hand_over(*marks);
  if (!kinds.need_footprints()) footprint.clear();
  return footprint;
}

}  // namespace refcl::check::kernel
