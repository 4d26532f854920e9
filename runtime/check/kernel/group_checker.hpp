// The checker that an instrumented kernel calls while one thread runs a range of its work-groups.
#pragma once

#include <deque>

#include "runtime/check/kernel/barrier_watch.hpp"
#include "runtime/check/kernel/checked_launch.hpp"

namespace refcl::check::kernel {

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
  void used_unwritten(Item item, SiteId site) noexcept override;
  bool stored_derived(Item item, SiteId site, ObjectId id, std::uint64_t offset) noexcept override;

  std::uint8_t* read(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size) noexcept override;
  std::uint8_t* write(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                      const void* value) noexcept override;
  void copy_states(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint8_t* to,
                   const std::uint8_t* from, std::uint64_t size) noexcept override;

  // group_checker_images.cpp
  std::uint32_t read_pixel(Item item, SiteId site, const refcl_image* image, std::uint32_t sampler, double x, double y,
                           double z) noexcept override;
  const refcl_image* stage_pixel(const refcl_image* image, std::int32_t x) noexcept override;
  void write_pixel(Item item, SiteId site, const refcl_image* image, std::uint32_t states, double x, double y,
                   double z) noexcept override;

  void arrive(Item item, SiteId site, std::uint32_t fences, std::uint64_t position) noexcept override;
  void leave(Item item, SiteId site) noexcept override;
  std::uint64_t start_copy(Item item, SiteId site, std::uint64_t event) noexcept override;
  void wait_for_copies(std::int32_t count, const std::uint64_t* events) noexcept override;

  void release(Item item, std::uint64_t address, Reach reach) noexcept override;
  void acquire(Item item, std::uint64_t address, Reach reach) noexcept override;
  void fence(Item item, std::uint32_t fences, Reach releases, Reach acquires) noexcept override;

 private:
  // A subject as this thread has it. Shadow memory starts `shadow_offset` bytes before it.
  struct Watched {
    const Subject* subject;
    std::size_t shadow_offset;
    std::uint8_t* states;
    AccessHistory* history;
    Fenced space;
    cl_mem_flags forbidding_flags;  // CL_MEM_READ_ONLY or CL_MEM_WRITE_ONLY, if they are checked
    std::array<TouchedBytes*, 4> touched;
    std::array<TouchedBytes::Run, 4> runs = {};
  };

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
  void place_local_memory(const refcl_group& group);
  const Object* find_listed(std::uint64_t address) const;
  const Object* find_svm(std::uint64_t address);
  ObjectId id_of(const refcl_image* image) const;
  bool is_local(std::uint64_t address) const;

  std::uint8_t* access(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                       const void* value) noexcept;
  void forbidden_access(Item item, SiteId site, ObjectId id, std::uint64_t offset) noexcept;
  void race(const Access& access, Record earlier, std::size_t offset, bool writes_same_value) override;

  Side side(Item item, SiteId site) const { return {site, {group_index_, item}}; }
  std::optional<UnwrittenRead> unwritten_read_of(Item item) const;
  Incidents* divergences() { return launch_.kinds.has(FindingKind::barrier_divergence) ? &incidents_ : nullptr; }
  void add(const Incident& incident) noexcept;

  CheckedLaunch& launch_;
  const abi::check::Site* const sites_;
  const refcl_group* group_ = nullptr;
  std::uint64_t group_index_ = 0;

  std::vector<Object> objects_;
  std::vector<Watched> watched_;                           // by object id
  std::map<std::uint64_t, Object, std::greater<>> found_;  // by address
  std::vector<std::uint8_t> local_states_;
  std::optional<AccessHistory> local_history_;
  const Watched* accessed_ = nullptr;  // while a history looks for races

  std::optional<GroupOrder> order_;
  BarrierWatch barriers_;
  std::vector<std::uint64_t> awaited_events_;

  refcl_image staged_image_ = {};
  std::array<unsigned char, 16> staged_pixel_ = {};

  std::vector<UnwrittenRead> unwritten_reads_;  // each work-item's latest, which is the likely source of a bad value
  Incidents incidents_;
  std::uint64_t incident_count_ = 0;
  bool is_starved_ = false;
};

}  // namespace refcl::check::kernel
