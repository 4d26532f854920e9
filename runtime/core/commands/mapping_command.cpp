#include "runtime/core/commands/mapping_command.hpp"

#include "runtime/exec/bulk_bytes.hpp"

namespace refcl {
namespace {

class MappingCommand final : public Command {
 public:
  MappingCommand(Effect::Kind kind, Operand operand, Ref<Mapping> mapping)
      : kind_(kind), operand_(std::move(operand)), mapping_(std::move(mapping)) {}

  Place place() const override {
    const bool copies =
        mapping_->host.start != mapping_->device.start || second_copy_of(*operand_.storage()) != nullptr;
    return copies ? Place::any_thread : Place::nowhere;
  }
  bool is_brief() const override { return is_small(mapping_->device); }
  std::vector<Effect> effects() const override { return {{.kind = kind_, .operand = operand_, .mapping = mapping_}}; }

  void run(Workers& workers) override {
    const bool maps = kind_ == Effect::Kind::map;
    if (SecondCopy* second = second_copy_of(*operand_.storage())) {
      return maps ? second->map(mapping_) : second->unmap(mapping_);
    }
    if (maps && mapping_->shows_contents()) copy(workers, mapping_->device, mapping_->host);
    if (!maps && mapping_->takes_changes()) copy(workers, mapping_->host, mapping_->device);
  }

  void terminate() noexcept override {
    if (kind_ == Effect::Kind::map) mapping_->has_failed = true;
  }

 private:
  const Effect::Kind kind_;
  const Operand operand_;
  const Ref<Mapping> mapping_;
};

MappingList& mappings_of(const Operand& operand) {
  return operand.memory ? operand.memory->mappings() : svm_details_of(*operand.svm)->mappings;
}

}  // namespace

void* map_region(const Operand& operand, cl_map_flags flags, const SubmitCommand& submit) {
  const Memory* memory = operand.memory.get();
  std::byte* pointer = memory != nullptr ? memory->on_host(operand.region.start) : operand.region.start;
  const auto mapping = make_ref<Mapping>(memory, operand.region, pointer, flags);
  MappingList& mappings = mappings_of(operand);
  MappingList::Held held = mappings.add(mapping);
  try {
    submit(std::make_unique<MappingCommand>(Effect::Kind::map, operand, mapping));
  } catch (...) {
    mappings.drop(std::move(held));
    throw;
  }
  mappings.keep(std::move(held));
  return pointer;
}

bool unmap_region(Operand owner, const void* pointer, const SubmitCommand& submit) {
  MappingList& mappings = mappings_of(owner);
  MappingList::Held held = mappings.take(owner.memory.get(), pointer);
  if (held.empty()) return false;
  owner.region = held.mapped()->device;
  try {
    submit(std::make_unique<MappingCommand>(Effect::Kind::unmap, owner, held.mapped()));
  } catch (...) {
    mappings.keep(std::move(held));
    throw;
  }
  mappings.drop(std::move(held));
  return true;
}

}  // namespace refcl
