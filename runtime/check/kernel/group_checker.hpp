// The checker that an instrumented kernel calls while one thread runs a range of its work-groups.
#pragma once

#include <atomic>
#include <map>

#include "runtime/check/kernel/barrier_watch.hpp"
#include "runtime/check/kernel/checked_launch.hpp"
#include "runtime/check/kernel/uniform_arguments.hpp"

namespace refcl::check::kernel {

using abi::check::Cause;
using abi::check::Color;
using abi::check::Rule;

class GroupChecker final : public abi::check::Checker, RaceSink {
  using Object = abi::check::Object;
  using ObjectId = abi::check::ObjectId;

 public:
  explicit GroupChecker(CheckedLaunch& launch);

  // Hands the incidents and the touched bytes to the launch. Throws std::bad_alloc if shadow memory ever ran out.
  void finish();

  const Object* begin_group(const refcl_group& group) noexcept override;
  void end_group() noexcept override;
  const Object* find(std::uint64_t address) noexcept override;

  void out_of_bounds(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size) noexcept override;
  void bad_subscript(Item item, SiteId site, ObjectId id, std::uint64_t index, std::uint64_t extent) noexcept override;
  void misaligned(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t alignment) noexcept override;

  std::uint32_t read(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size) noexcept override;
  std::uint32_t write(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                      const void* value) noexcept override;

  // group_checker_values.cpp
  void used(Item item, SiteId site, std::uint32_t has_unset_bits, std::uint32_t cause) noexcept override;
  void stored(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size, std::uint32_t components,
              const std::uint8_t* states, const Cause* causes) noexcept override;
  void copy_shadow(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                   std::uint8_t* to_states, Cause* to_causes, Marks* to_marks, const std::uint8_t* states,
                   const Cause* causes, const Marks* marks, std::uint32_t more_marks) noexcept override;
  std::uint32_t update_marks(ObjectId id, std::uint64_t offset, std::uint64_t size, std::uint32_t operation,
                             std::uint32_t marks) noexcept override;
  void steer(ObjectId id, Marks* shadow, std::uint64_t size, std::uint32_t marks) noexcept override;
  std::uint32_t pool(SiteId site, std::uint32_t cause_and_marks) noexcept override;

  // group_checker_images.cpp
  std::uint64_t read_pixel(Item item, SiteId site, const refcl_image* image, Color color, std::uint32_t sampler,
                           double x, double y, double z) noexcept override;
  const refcl_image* stage_pixel(const refcl_image* image, std::int32_t x) noexcept override;
  void write_pixel(Item item, SiteId site, const refcl_image* image, Color color, std::uint32_t unset,
                   std::uint64_t causes, std::uint32_t marks, double x, double y, double z) noexcept override;

  // group_checker_calls.cpp
  void check_argument(Item item, SiteId site, Rule rule, std::uint64_t value) noexcept override;
  void check_uniform(Item item, SiteId site, std::uint64_t position, std::uint32_t argument,
                     std::uint64_t value) noexcept override;
  void arrive(Item item, SiteId site, std::uint32_t fences, std::uint64_t position) noexcept override;
  void leave(Item item, SiteId site) noexcept override;
  void arrive_at_step(Item item, std::uint32_t position) noexcept override;
  void leave_step(Item item) noexcept override;
  std::uint64_t start_copy(Item item, SiteId site, std::uint64_t event) noexcept override;
  void wait_for_copies(std::int32_t count, const std::uint64_t* events) noexcept override;

  void release(Item item, std::uint64_t address, Reach reach) noexcept override;
  void acquire(Item item, std::uint64_t address, Reach reach) noexcept override;
  void fence(Item item, std::uint32_t fences, Reach releases, Reach acquires) noexcept override;
  void limit_atomic(Reach reach) noexcept override;

 private:
  // A subject as this thread has it. Shadow memory starts `shadow_offset` bytes before it.
  struct Watched {
    const Subject* subject;
    std::size_t shadow_offset;
    std::uint8_t* states;
    Marks* marks;
    std::uint8_t* operations;
    std::atomic<Marks>* steering;
    AccessHistory* history;
    Fenced space;
    cl_mem_flags forbidding_flags;  // CL_MEM_READ_ONLY or CL_MEM_WRITE_ONLY, if they are checked
    std::array<TouchedBytes*, 4> touched;
    std::array<TouchedBytes::Run, 4> runs = {};

    Marks steering_marks() const { return steering != nullptr ? steering->load(std::memory_order_relaxed) : 0; }
  };

  struct Team {
    Item first;
    Item size;
  };

  struct Copy {
    std::uint64_t event;
    SiteId site;
  };

  // The end counts, since a pointer may be one past its object.
  static bool is_within(std::uint64_t address, std::uint64_t begin, std::uint64_t end) {
    return address - begin <= end - begin;
  }

  // Nothing can be thrown through a kernel.
  template <class Action>
  void guarded(Action action) noexcept {
    try {
      action();
    } catch (const std::bad_alloc&) {
      is_starved_ = true;
    }
  }

  Watched watch(const Subject& subject) const;
  Object object_for(ObjectId id) const;
  void place_local_memory(const refcl_group& group);
  const Object* find_listed(std::uint64_t address) const;
  const Object* find_image(std::uint64_t address) const;
  const Object* find_svm(std::uint64_t address, bool takes_system_memory);
  ObjectId id_of(const refcl_image* image) const;
  bool is_local(std::uint64_t address) const;
  bool is_private(std::uint64_t address) const;
  Team sub_group_of(Item item) const;

  std::uint32_t access(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                       const void* value) noexcept;
  void forbidden_access(Item item, SiteId site, ObjectId id, std::uint64_t offset) noexcept;
  void race(const Access& access, Record earlier, std::size_t offset, bool writes_same_value) override;
  void read_back(const Access& access, Record write, std::size_t offset) override;
  void handed_over() override;

  // For bytes that go to global memory. `states` may be null.
  void check_results(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                     const std::uint8_t* states, const Cause* causes) noexcept;
  Incident unset_store(Fault fault, Item item, SiteId site, ObjectId id, std::uint64_t offset) const;
  void note_unfinished_word(Incident incident, std::uint64_t size) noexcept;
  void note_undefined_byte(std::uint32_t hazard, const Subject& subject, std::uint64_t offset) noexcept;

  Side side(Item item, SiteId site) const { return {site, {group_index_, item}}; }
  std::optional<UnwrittenRead> unwritten_read_of(Item item) const;
  Incidents* divergences() { return launch_.kinds.has(FindingKind::barrier_divergence) ? &incidents_ : nullptr; }
  void add(Incident incident) noexcept;

  CheckedLaunch& launch_;
  const abi::check::Site* const sites_;
  const refcl_group* group_ = nullptr;
  std::uint64_t group_index_ = 0;
  Item group_size_ = 0;

  std::vector<Object> objects_;
  std::vector<Watched> watched_;                           // by object id
  std::map<std::uint64_t, Object, std::greater<>> found_;  // by address
  std::vector<std::uint8_t> local_states_;
  std::vector<Cause> local_causes_;
  std::vector<Marks> local_marks_;
  std::vector<std::uint8_t> local_operations_;
  std::vector<std::atomic<Marks>> local_steering_;  // by object id
  std::optional<AccessHistory> local_history_;
  const Watched* accessed_ = nullptr;  // while a history looks for races
  Marks found_marks_ = 0;              // what it has found that the access adds to the value
  bool is_atomic_narrow_ = false;      // the next one

  std::optional<GroupOrder> order_;
  BarrierWatch barriers_;
  std::vector<std::uint64_t> awaited_events_;
  std::vector<Copy> unfinished_copies_;
  UniformArguments uniform_arguments_;
  std::map<SiteId, std::uint32_t> pools_;

  refcl_image staged_image_ = {};
  std::array<unsigned char, 16> staged_pixel_ = {};

  std::vector<UnwrittenRead> unwritten_reads_;  // each work-item's latest, which is the likely source of a bad value
  Incidents incidents_;
  Leftovers leftovers_;
  std::uint64_t incident_count_ = 0;
  bool is_starved_ = false;
};

}  // namespace refcl::check::kernel
