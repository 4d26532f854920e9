// What the runtime hands to a compiled kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

struct refcl_group;

namespace refcl::abi {

namespace check {
class Checker;
}
namespace screen {
class Screen;
}

// The alignment of the argument block, of scratch storage and of each local argument: that of `long16`.
inline constexpr std::size_t kAlignment = 128;

// The stack that a thread must have left to run a kernel.
inline constexpr std::size_t kStackSize = std::size_t{512} << 10;

// One NDRange, shared by all threads that run it. Unused dimensions have offset 0 and sizes 1.
struct Launch {
  std::uint64_t items_in_group() const { return local_size[0] * local_size[1] * local_size[2]; }

  std::array<std::uint64_t, 3> global_offset;
  std::array<std::uint64_t, 3> global_size;
  std::array<std::uint64_t, 3> local_size;  // as enqueued; the last group of a dimension may be smaller
  std::array<std::uint64_t, 3> group_count;
  std::uint32_t work_dim;
  // Each argument at its compiler::Argument::offset: a value as the application gave it, a global or constant
  // pointer as an address, a local pointer as a 64-bit offset into the local arguments' storage, an image as the
  // address of a refcl_image, and a sampler as 64 bits of refcl_sampler_bits.
  const std::byte* arguments;
  std::uint64_t local_arguments_size;
  // If not 0, it picks the order of work-groups and of work-items, and what is in local memory that nothing wrote.
  std::uint64_t order_seed;
  std::uint64_t data_size;  // the bytes of the memory objects among the arguments, as a hint of how long it will take
  bool has_apart_buffers = false;  // no two global or constant pointers among the arguments are into one allocation
  bool has_small_buffers = false;  // those pointers are into known allocations, of under 2 GiB in all
  const void* owner = nullptr;     // the runtime's own, to say after a crash whose launch it was
};

// Takes the text of one printf call, or of an assertion that has failed.
class Output {
 public:
  virtual void write(std::string_view text) noexcept = 0;
  virtual void fail_assertion(std::string_view /*text*/) noexcept {}

 protected:
  ~Output() = default;
};

// One thread's share of a launch: the groups [first_group, end_group), numbered with dimension 0 fastest.
struct GroupRange {
  std::uint64_t first_group;
  std::uint64_t end_group;
  std::byte* scratch;  // holds local and large private memory; its contents on entry are arbitrary
  Output* output;
  check::Checker* checker = nullptr;      // which an instrumented kernel must have
  screen::Screen* screen = nullptr;       // which a screened kernel has in its place
  const refcl_group** running = nullptr;  // if set, it receives the group while one runs, and null afterwards
};

}  // namespace refcl::abi
