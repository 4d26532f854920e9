// Profiles as an application meets them, under REFCL_DEVICE=gpu,minimal,cpu.
#include <gmock/gmock.h>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

constexpr size_t kKibibyte = 1024;
constexpr size_t kMebibyte = 1024 * kKibibyte;
enum Index : size_t { kGpu, kMinimal, kCpu };

class Devices : public testing::Test {
 protected:
  void use(const std::vector<Index>& chosen) {
    std::array<cl_device_id, 3> all = {};
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr));
    for (const Index index : chosen) devices_.push_back(all.at(index));
    context_ = Owned<cl_context, clReleaseContext>(
        clCreateContext(nullptr, static_cast<cl_uint>(devices_.size()), devices_.data(), nullptr, nullptr, nullptr));
    for (cl_device_id one : devices_) queues_.emplace_back(clCreateCommandQueue(context_, one, 0, nullptr));
  }

  OwnedMemory buffer(size_t size, cl_int expected = CL_SUCCESS) const {
    cl_int code = CL_SUCCESS;
    cl_mem made = clCreateBuffer(context_, 0, size, nullptr, &code);
    EXPECT_EQ(code, expected);
    return made != nullptr ? OwnedMemory(made) : OwnedMemory();
  }

  // Null if the build fails.
  OwnedKernel kernel(const std::string& source, const char* options = "-cl-std=CL3.0") const {
    const char* text = source.c_str();
    const OwnedProgram program(clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr));
    if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) != CL_SUCCESS) return {};
    return OwnedKernel(clCreateKernel(program, "k", nullptr));
  }

  // Every argument is the buffer.
  cl_int launch(cl_kernel k, cl_mem argument, size_t global = 1, size_t local = 1, size_t on = 0) const {
    for (cl_uint i = 0; clSetKernelArg(k, i, sizeof argument, &argument) == CL_SUCCESS; ++i) {
    }
    const cl_int code = clEnqueueNDRangeKernel(queues_[on], k, 1, nullptr, &global, &local, 0, nullptr, nullptr);
    check(clFinish(queues_[on]));
    return code;
  }

  int first_int(cl_mem memory) const {
    int value = 0;
    check(clEnqueueReadBuffer(queues_[0], memory, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
    return value;
  }

  std::vector<cl_device_id> devices_;
  Owned<cl_context, clReleaseContext> context_;
  std::vector<OwnedQueue> queues_;
};

std::string with_constants(int count) {
  std::string source = "kernel void k(constant int* c0";
  for (int i = 1; i < count; ++i) source += ", constant int* c" + std::to_string(i);
  return source + ") {}";
}

TEST_F(Devices, TheGpuEnforcesItsLocalAndConstantMemory) {
  use({kGpu});
  const auto with_local = [&](const char* bytes) {
    return kernel(std::string("kernel void k(global char* o) { local char t[") + bytes + "]; t[*o] = 1; *o = t[1]; }");
  };
  EXPECT_EQ(launch(with_local("49152"), buffer(4)), CL_SUCCESS);
  EXPECT_EQ(launch(with_local("49153"), buffer(4)), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(launch(kernel(with_constants(9)), buffer(64 * kKibibyte)), CL_SUCCESS);
  EXPECT_EQ(launch(kernel(with_constants(1)), buffer(64 * kKibibyte + 1)), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(launch(kernel(with_constants(10)), buffer(4)), CL_OUT_OF_RESOURCES);

  const auto with_table = [](int size) {
    return "constant char t[" + std::to_string(size) + "] = {1}; kernel void k(global int* p) { *p = t[*p]; }";
  };
  EXPECT_EQ(launch(kernel(with_table(64 * kKibibyte)), buffer(4)), CL_SUCCESS);
  EXPECT_EQ(launch(kernel(with_table(64 * kKibibyte + 1)), buffer(4)), CL_OUT_OF_RESOURCES);
}

TEST_F(Devices, MinimalRunsOutOfMemoryAndRecovers) {
  use({kMinimal});
  buffer(256 * kMebibyte + 1, CL_INVALID_BUFFER_SIZE);
  std::vector<OwnedMemory> all(4);
  for (OwnedMemory& quarter : all) quarter = buffer(256 * kMebibyte);
  buffer(1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  all.pop_back();
  buffer(256 * kMebibyte);
}

TEST_F(Devices, MinimalLacksOptionalFeaturesInTheApiAndTheCompiler) {
  use({kMinimal});
  EXPECT_EQ(kernel("kernel void k(global double* d) { *d = 1; }").get(), nullptr);
  EXPECT_EQ(kernel("kernel void k(global int* o) { *o = work_group_reduce_add(1); }").get(), nullptr);
  EXPECT_EQ(kernel("kernel void k() {}", "-cl-std=CL2.0").get(), nullptr);
  const OwnedKernel empty = kernel("kernel void k() {}");
  EXPECT_EQ(launch(empty, nullptr, 64, 64), CL_SUCCESS);
  EXPECT_EQ(launch(empty, nullptr, 65, 64), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(clSVMAlloc(context_, 0, 4, 0), nullptr);
  cl_int code = CL_SUCCESS;
  clCreateCommandQueue(context_, devices_[0], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
  EXPECT_EQ(code, CL_INVALID_QUEUE_PROPERTIES);
}

TEST_F(Devices, OneKernelAndBufferServeSeveralDevices) {
  use({kGpu, kCpu});
  const OwnedKernel add =
      kernel("kernel void k(global int* o) { if (get_global_id(0) == 0) *o += get_max_sub_group_size(); }");
  const OwnedMemory sum = buffer(4);
  for (const size_t on : {0, 1}) check(launch(add, sum, 64, 64, on));
  EXPECT_EQ(first_int(sum), 32 + 8);
}

TEST_F(Devices, AKernelReachesSvmThatWasNotDeclared) {
  use({kGpu});
  auto* target = static_cast<int*>(clSVMAlloc(context_, 0, sizeof(int), 0));
  void* holder = clSVMAlloc(context_, 0, sizeof target, 0);
  check(clEnqueueSVMMemcpy(queues_[0], CL_TRUE, holder, &target, sizeof target, 0, nullptr, nullptr));
  const OwnedKernel k = kernel("kernel void k(global ulong* holder) { *(global int*)*holder = 7; }");
  check(clSetKernelArgSVMPointer(k, 0, holder));
  check(clEnqueueTask(queues_[0], k, 0, nullptr, nullptr));
  check(clEnqueueSVMMap(queues_[0], CL_TRUE, CL_MAP_READ, target, sizeof(int), 0, nullptr, nullptr));
  EXPECT_EQ(*target, 7);
  for (void* pointer : {holder, static_cast<void*>(target)}) clSVMFree(context_, pointer);
}

TEST_F(Devices, AKernelWithNoSvmArgumentReachesTheSvmThatWasDeclared) {
  use({kGpu});
  auto* target = static_cast<int*>(clSVMAlloc(context_, 0, sizeof(int), 0));
  const OwnedKernel k = kernel("kernel void k(ulong address) { *(global int*)address = 7; }");
  check(clSetKernelArg(k, 0, sizeof target, &target));
  check(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
  check(clEnqueueTask(queues_[0], k, 0, nullptr, nullptr));
  check(clEnqueueSVMMap(queues_[0], CL_TRUE, CL_MAP_READ, target, sizeof(int), 0, nullptr, nullptr));
  EXPECT_EQ(*target, 7);
  clSVMFree(context_, target);
}

TEST_F(Devices, ATerminatedMapNeitherHoldsItsRegionNorChangesIt) {
  use({kGpu});
  const OwnedMemory memory = buffer(4);
  check(launch(kernel("kernel void k(global int* o) { *o = 7; }"), memory));
  const OwnedEvent gate(clCreateUserEvent(context_, nullptr));
  cl_event wait_list = gate;
  void* lost = clEnqueueMapBuffer(queues_[0], memory, CL_FALSE, CL_MAP_WRITE, 0, 4, 1, &wait_list, nullptr, nullptr);
  check(clSetUserEventStatus(gate, -5));
  check(clFinish(queues_[0]));
  cl_int code = CL_SUCCESS;
  void* part = clEnqueueMapBuffer(queues_[0], memory, CL_TRUE, CL_MAP_WRITE, 2, 2, 0, nullptr, nullptr, &code);
  EXPECT_EQ(code, CL_SUCCESS);
  for (void* pointer : {part, lost}) check(clEnqueueUnmapMemObject(queues_[0], memory, pointer, 0, nullptr, nullptr));
  EXPECT_EQ(first_int(memory), 7);
}

}  // namespace
}  // namespace refcl::test
