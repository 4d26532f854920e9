// The screen that a kernel calls while one thread runs some of its work-groups.
#pragma once

#include <atomic>
#include <csetjmp>

#include "runtime/check/screen/object_screen.hpp"

namespace refcl::check::screen {

class alignas(64) GroupScreen final : public abi::screen::Screen {
  using Item = abi::screen::Item;
  using ObjectId = abi::screen::ObjectId;

 public:
  // All threads of the launch stop once one has set `is_stopped`.
  GroupScreen(const ScreenedObjects& objects, unsigned sub_group_size, FindingKinds kinds,
              std::atomic<bool>& is_stopped);

  // It may be called for one range after another.
  void run(const compiler::KernelCode& code, const abi::Launch& launch, abi::GroupRange range) noexcept;

  // By object id. Empty if no group has begun.
  std::vector<ObjectScreen>& objects() { return screens_; }

  void begin_group(const refcl_group& group) noexcept override;
  void end_group() noexcept override;
  [[noreturn]] void stop() noexcept override;

  void access(Item item, ObjectId id, std::uint32_t kind, std::uint64_t address, std::uint64_t size, std::int64_t step,
              std::uint64_t count) noexcept override;
  void access_rows(ObjectId id, std::uint32_t kind, const TileAccess* tile) noexcept override;
  void scatter(ObjectId id, std::uint32_t kind, const TileAccess* tile) noexcept override;
  void access_pixel(Item item, abi::check::Operation operation, const refcl_image* image, abi::check::Color color,
                    std::uint32_t sampler, double x, double y, double z) noexcept override;

  void arrive(Item item, std::uint32_t meeting, std::uint64_t value) noexcept override;
  void arrive_together(const abi::screen::Lanes* lanes, std::uint32_t meeting, std::uint64_t value) noexcept override;
  void check_argument(Item item, abi::check::Rule rule, std::uint64_t value) noexcept override;

 private:
  // Those of a work-group or a sub-group who wait for the others.
  struct Arrivals {
    Item count = 0;
    std::uint8_t fences = 0;
    std::uint64_t value = 0;
  };

  // Stops the kernel unless the test returns true.
  template <class Test>
  void require(Test test) noexcept;

  void place_objects(const refcl_group& group);
  Item size_of_sub_group(Item item) const;
  bool add_arrivals(Item item, Item count, abi::screen::Meeting meeting, std::uint64_t value);

  const ScreenedObjects& objects_;
  const unsigned sub_group_size_;
  std::atomic<bool>& is_stopped_;
  std::jmp_buf exit_ = {};

  const refcl_group* group_ = nullptr;
  Item group_size_ = 0;
  std::uint64_t time_ = 0;
  GroupState state_;
  std::vector<ObjectScreen> screens_;
  std::vector<std::vector<Arrivals>> arrivals_;  // by slot: the work-group's, and then each sub-group's
  std::size_t open_meetings_ = 0;
};

}  // namespace refcl::check::screen
