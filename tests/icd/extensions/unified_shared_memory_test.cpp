// cl_intel_unified_shared_memory, cl_ext_buffer_device_address and system SVM, as an application sees them.
#include <gmock/gmock.h>

#include <span>
#include <thread>

#include "support/queries.hpp"
#include "tests/support/extension_function.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr size_t kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);

using Allocation = std::shared_ptr<int>;

Allocation allocate(cl_uint type, size_t size = kBytes, cl_uint alignment = 0, cl_bitfield flags = 0,
                    cl_int* code = nullptr) {
  const cl_mem_properties_intel properties[] = {CL_MEM_ALLOC_FLAGS_INTEL, flags, 0};
  const auto for_device =
      type == CL_MEM_TYPE_DEVICE_INTEL ? EXTENSION(clDeviceMemAllocINTEL) : EXTENSION(clSharedMemAllocINTEL);
  void* pointer = type == CL_MEM_TYPE_HOST_INTEL
                      ? EXTENSION(clHostMemAllocINTEL)(context(), properties, size, alignment, code)
                      : for_device(context(), device(), properties, size, alignment, code);
  return {static_cast<int*>(pointer),
          [](int* ints) { EXPECT_EQ(EXTENSION(clMemBlockingFreeINTEL)(context(), ints), CL_SUCCESS); }};
}

template <class T>
T info(const void* pointer, cl_mem_info_intel name) {
  return value_from<T>(EXTENSION(clGetMemAllocInfoINTEL), context(), pointer, name);
}

OwnedKernel increment() {
  const Program program("kernel void k(global int* p, int step) { p[get_global_id(0)] += step; }");
  OwnedKernel kernel(clCreateKernel(program.handle(), "k", nullptr));
  const int step = 2;
  check(clSetKernelArg(kernel, 1, sizeof step, &step));
  return kernel;
}

void launch(cl_kernel kernel, size_t count, cl_event after = nullptr) {
  check(clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &count, nullptr, after != nullptr ? 1 : 0,
                               after != nullptr ? &after : nullptr, nullptr));
}

class EachKindOfUsm : public testing::TestWithParam<cl_uint> {};

TEST_P(EachKindOfUsm, IsFilledChangedByAKernelAndCopied) {
  const Allocation data = allocate(GetParam());
  const int five = 5;
  check(EXTENSION(clEnqueueMemFillINTEL)(queue(), data.get(), &five, sizeof five, kBytes, 0, nullptr, nullptr));
  check(EXTENSION(clEnqueueMigrateMemINTEL)(queue(), data.get(), kBytes, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr,
                                            nullptr));
  const OwnedKernel kernel = increment();
  check(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, data.get() + 1));
  launch(kernel, 2);
  std::vector<int> result(4);
  check(EXTENSION(clEnqueueMemcpyINTEL)(queue(), CL_TRUE, result.data(), data.get(), 4 * sizeof(int), 0, nullptr,
                                        nullptr));
  EXPECT_THAT(result, ElementsAre(5, 7, 7, 5));
}

TEST_P(EachKindOfUsm, IsKnownByAnyPointerIntoIt) {
  const Allocation data = allocate(GetParam(), kBytes, 128, CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
  const int* last = data.get() + kCount - 1;
  EXPECT_EQ(reinterpret_cast<size_t>(data.get()) % 128, 0U);
  EXPECT_EQ(info<cl_uint>(last, CL_MEM_ALLOC_TYPE_INTEL), GetParam());
  EXPECT_EQ(info<void*>(last, CL_MEM_ALLOC_BASE_PTR_INTEL), data.get());
  EXPECT_EQ(info<size_t>(last, CL_MEM_ALLOC_SIZE_INTEL), kBytes);
  EXPECT_EQ(info<cl_bitfield>(last, CL_MEM_ALLOC_FLAGS_INTEL), cl_bitfield{CL_MEM_ALLOC_WRITE_COMBINED_INTEL});
  EXPECT_EQ(info<cl_device_id>(last, CL_MEM_ALLOC_DEVICE_INTEL),
            GetParam() == CL_MEM_TYPE_HOST_INTEL ? nullptr : device());
  EXPECT_EQ(info<cl_uint>(last + 1, CL_MEM_ALLOC_TYPE_INTEL), cl_uint{CL_MEM_TYPE_UNKNOWN_INTEL});
}

TEST_P(EachKindOfUsm, HasTheAlignmentThatWasAskedFor) {
  for (cl_uint alignment = 1; alignment <= 2 << 20; alignment *= 2) {
    const Allocation data = allocate(GetParam(), kBytes, alignment);
    ASSERT_NE(data, nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data.get()) % alignment, 0);
    EXPECT_EQ(info<size_t>(data.get(), CL_MEM_ALLOC_SIZE_INTEL), kBytes);
  }
}

TEST_P(EachKindOfUsm, RefusesWrongRequests) {
  const auto code_of = [](size_t size, cl_uint alignment, cl_bitfield flags) {
    cl_int code = CL_SUCCESS;
    allocate(GetParam(), size, alignment, flags, &code);
    return code;
  };
  EXPECT_EQ(code_of(0, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(code_of(SIZE_MAX, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(code_of(kBytes, 3, 0), CL_INVALID_VALUE);
  EXPECT_EQ(code_of(kBytes, 4 << 20, 0), CL_INVALID_VALUE);
  EXPECT_EQ(code_of(kBytes, 0, 1 << 20), CL_INVALID_PROPERTY);
  EXPECT_EQ(code_of(kBytes, 0, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL),
            GetParam() == CL_MEM_TYPE_SHARED_INTEL ? CL_SUCCESS : CL_INVALID_PROPERTY);

  const Allocation data = allocate(GetParam());
  std::vector<int> host(2 * kCount);
  const auto copy = EXTENSION(clEnqueueMemcpyINTEL);
  EXPECT_EQ(copy(queue(), CL_TRUE, host.data(), data.get(), kBytes + 1, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(copy(queue(), CL_TRUE, data.get() + 1, data.get(), 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context(), data.get() + 1), CL_INVALID_VALUE);
  EXPECT_EQ(EXTENSION(clSetKernelArgMemPointerINTEL)(increment(), 1, data.get()), CL_INVALID_ARG_VALUE);
}

INSTANTIATE_TEST_SUITE_P(Usm, EachKindOfUsm,
                         testing::Values(CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL));

TEST(Usm, ABlockingFreeWaitsForTheCommandsThatMayUseTheAllocationAndNoOthers) {
  const Allocation data = allocate(CL_MEM_TYPE_SHARED_INTEL);
  Allocation on_device = allocate(CL_MEM_TYPE_DEVICE_INTEL);
  Allocation on_host = allocate(CL_MEM_TYPE_HOST_INTEL);
  *data = 1;
  const OwnedKernel kernel = increment();
  const cl_bool yes = CL_TRUE;
  check(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, data.get()));
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
  const OwnedEvent gate(clCreateUserEvent(context(), nullptr));
  launch(kernel, 1, gate);
  on_host.reset();
  const std::jthread opener([&] { check(clSetUserEventStatus(gate, CL_COMPLETE)); });
  on_device.reset();
  EXPECT_EQ(*data, 3);
}

TEST(BufferAddress, IsAKernelsArgumentAndFollowsASubBuffer) {
  std::vector<int> numbers(2 * kCount, 1);
  const OwnedMemory buffer(
      clCreateBufferWithProperties(context(), kWithAddress, CL_MEM_COPY_HOST_PTR, 2 * kBytes, numbers.data(), nullptr));
  const cl_buffer_region second_half = {kBytes, kBytes};
  const OwnedMemory part(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half, nullptr));
  const auto address = value_from<cl_ulong>(clGetMemObjectInfo, cl_mem(part), kAddressQuery);
  EXPECT_EQ(address, value_from<cl_ulong>(clGetMemObjectInfo, cl_mem(buffer), kAddressQuery) + kBytes);

  const OwnedKernel kernel = increment();
  const auto set_pointer = extension_function<SetDevicePointer>("clSetKernelArgDevicePointerEXT");
  EXPECT_EQ(set_pointer(kernel, 1, address), CL_INVALID_ARG_INDEX);
  check(set_pointer(kernel, 0, address));
  launch(kernel, kCount);
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, 2 * kBytes, numbers.data(), 0, nullptr, nullptr));
  EXPECT_THAT(std::span(numbers).subspan(kCount - 1, 2), ElementsAre(1, 3));
}

TEST(BufferAddress, IsNotToldOfAnOrdinaryBuffer) {
  const OwnedMemory buffer(clCreateBuffer(context(), 0, kBytes, nullptr, nullptr));
  cl_ulong address = 0;
  EXPECT_EQ(clGetMemObjectInfo(buffer, kAddressQuery, sizeof address, &address, nullptr), CL_INVALID_OPERATION);
}

TEST(SystemSvm, AKernelAndTheCallsOfSvmTakeTheApplicationsOwnMemory) {
  std::vector<int> numbers(kCount, 1);
  const OwnedKernel kernel = increment();
  check(clSetKernelArgSVMPointer(kernel, 0, numbers.data()));
  launch(kernel, kCount);
  check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_READ, numbers.data(), kBytes, 0, nullptr, nullptr));
  EXPECT_THAT(numbers, Each(3));
  check(clEnqueueSVMUnmap(queue(), numbers.data(), 0, nullptr, nullptr));
  check(clFinish(queue()));
}

}  // namespace
}  // namespace refcl::test
