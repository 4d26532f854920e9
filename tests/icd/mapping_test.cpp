// Which mappings a buffer has, when there are many or a call fails.
#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

class Mappings : public testing::Test {
 protected:
  static constexpr size_t kSize = 256;

  struct Mapped {
    void* pointer = nullptr;
    cl_int code = CL_SUCCESS;
  };

  Mapped map(cl_map_flags flags, size_t offset, size_t size) const {
    Mapped mapped;
    mapped.pointer =
        clEnqueueMapBuffer(queue(), buffer_, CL_TRUE, flags, offset, size, 0, nullptr, nullptr, &mapped.code);
    return mapped;
  }

  cl_int unmap(void* pointer) const { return clEnqueueUnmapMemObject(queue(), buffer_, pointer, 0, nullptr, nullptr); }

  cl_uint count() const {
    cl_uint count = 0;
    check(clGetMemObjectInfo(buffer_, CL_MEM_MAP_COUNT, sizeof count, &count, nullptr));
    return count;
  }

  // Another thread is in a blocking map of the buffer's start all through `action`, and then that map fails.
  template <class Action>
  void during_a_failing_map(const Action& action) const {
    const OwnedQueue other(clCreateCommandQueue(context(), device(), 0, nullptr));
    const OwnedEvent gate(clCreateUserEvent(context(), nullptr));
    const cl_uint before = count();
    std::future<void*> pointer = std::async(std::launch::async, [&] {
      cl_event handle = gate;
      return clEnqueueMapBuffer(other, buffer_, CL_TRUE, CL_MAP_READ, 0, kSize, 1, &handle, nullptr, nullptr);
    });
    while (count() == before && pointer.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      std::this_thread::yield();
    action();
    check(clSetUserEventStatus(gate, -1));
    EXPECT_EQ(pointer.get(), nullptr);
  }

 private:
  const OwnedMemory buffer_{clCreateBuffer(context(), 0, kSize, nullptr, nullptr)};
};

TEST_F(Mappings, AWriteMappingIsRefusedJustWhereItOverlapsOneOfAnySize) {
  std::string is_mapped(kSize, 0);
  for (const auto& [offset, size] : {std::pair(3, 1), {8, 7}, {15, 8}, {40, 127}, {170, 2}, {200, 33}}) {
    check(map(CL_MAP_WRITE, offset, size).code);
    is_mapped.replace(offset, size, size, 1);
  }
  for (const size_t size : {1, 3, 20, 200}) {
    for (size_t offset = 0; offset + size <= kSize; ++offset) {
      const Mapped mapped = map(CL_MAP_WRITE, offset, size);
      const bool overlaps = is_mapped.find(1, offset) < offset + size;
      ASSERT_EQ(mapped.code, overlaps ? CL_INVALID_OPERATION : CL_SUCCESS) << size << " bytes at " << offset;
      if (!overlaps) check(unmap(mapped.pointer));
    }
  }
  EXPECT_EQ(count(), 6U);
}

TEST_F(Mappings, AFailedMapLeavesALaterMappingAtItsAddress) {
  Mapped later;
  during_a_failing_map([&] { later = map(CL_MAP_WRITE, 0, kSize); });
  EXPECT_EQ(count(), 1U);
  EXPECT_EQ(map(CL_MAP_WRITE, 0, kSize).code, CL_INVALID_OPERATION);
  EXPECT_EQ(unmap(later.pointer), CL_SUCCESS);
  EXPECT_EQ(count(), 0U);
}

TEST_F(Mappings, AnUnmapPassesOverAMapThatHasNotReturned) {
  const Mapped earlier = map(CL_MAP_WRITE, 0, kSize);
  during_a_failing_map([&] {
    EXPECT_EQ(unmap(earlier.pointer), CL_SUCCESS);
    EXPECT_EQ(map(CL_MAP_WRITE, 1, 1).code, CL_SUCCESS);
  });
  EXPECT_EQ(count(), 1U);
  EXPECT_EQ(unmap(earlier.pointer), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace refcl::test
