#include "tests/fuzz/api/application.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace refcl::fuzz {
namespace {

std::atomic<int> living_contexts = 0;

struct Platform {
  Platform() {
    setenv("REFCL_DEVICE", "cpu,gpu,minimal", /*overwrite=*/0);
    setenv("REFCL_CACHE", BUILD_FOLDER "/tests/cache", 1);  // there are only a few programs to build
    clGetPlatformIDs(1, &handle, nullptr);
    expect(clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &device_count) == CL_SUCCESS,
           "there is a device");
  }

  cl_platform_id handle = nullptr;
  std::array<cl_device_id, 3> devices = {};
  cl_uint device_count = 0;
};

const Platform& platform() {
  static const Platform instance;
  return instance;
}

template <class Handle>
bool release_as(cl_int (*release)(Handle), void* handle, std::type_index type) {
  return type == typeid(Handle) && release(static_cast<Handle>(handle)) == CL_SUCCESS;
}

bool release_any(void* handle, std::type_index type) {
  return std::apply([&](auto... release) { return (release_as(release, handle, type) || ...); },
                    std::make_tuple(clReleaseContext, clReleaseCommandQueue, clReleaseMemObject, clReleaseSampler,
                                    clReleaseProgram, clReleaseKernel, clReleaseEvent));
}

}  // namespace

Application::Application(std::string_view input) : input_(input) {
  const cl_uint count = std::min(platform().device_count, 2U);
  const cl_device_id* devices = platform().devices.data();
  cl_context context = add(clCreateContext(nullptr, count, devices, nullptr, nullptr, nullptr));
  for (cl_uint i = 0; i < count; ++i) add(clCreateCommandQueue(context, devices[i], 0, nullptr));
  add(clCreateUserEvent(context, nullptr));
  add(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, nullptr));
  const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  add(clCreateImage3D(context, 0, &format, 4, 4, 4, 0, 0, nullptr, nullptr));
  add(clCreateImage2D(context, 0, &format, 16, 16, 0, nullptr, nullptr));
  for (const std::size_t size : {256, 4096}) add(clCreateBuffer(context, 0, size, nullptr, nullptr));
  pointers_.push_back(clSVMAlloc(context, 0, 256, 0));
}

Application::~Application() {
  prepare_to_wait();
  for (Object& object : objects_) {
    for (; object.references != 0; --object.references)
      expect(release_any(object.handle, object.type), "a held reference can be released");
  }
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (living_contexts != 0) {
    expect(std::chrono::steady_clock::now() < deadline, "a context ends once nothing of it is held");
    std::this_thread::sleep_for(std::chrono::microseconds(10));
  }
}

void Application::set_if_user_event(const Object& object) {
  if (object.type == typeid(cl_event) && object.references != 0)
    clSetUserEventStatus(static_cast<cl_event>(object.handle), CL_COMPLETE);
}

void Application::prepare_to_wait() {
  for (const Object& object : objects_) {
    set_if_user_event(object);
    if (object.type == typeid(cl_command_queue) && object.references != 0)
      clFlush(static_cast<cl_command_queue>(object.handle));
  }
}

Application::Object* Application::find(const void* handle) {
  const auto object = std::ranges::find(objects_, handle, &Object::handle);
  return object != objects_.end() ? &*object : nullptr;
}

void Application::add(void* handle, std::type_index type) {
  expect(find(handle) == nullptr, "a new object has a new handle");
  objects_.push_back({handle, type});
  handles_.push_back(handle);
  if (type != typeid(cl_context)) return;
  ++living_contexts;
  clSetContextDestructorCallback(
      static_cast<cl_context>(handle), [](cl_context, void*) { --living_contexts; }, nullptr);
}

void Application::hand_out(const void* handle) {
  if (Object* object = find(handle)) object->is_handed_out = true;
}

void Application::note_argument(void* handle, std::type_index type) {
  const Object* object = find(handle);
  must_fail_ |= object == nullptr || object->type != type || (object->references == 0 && !object->is_handed_out);
  handles_.push_back(handle);
}

void Application::begin_call() {
  handles_.clear();
  must_fail_ = has_callback_ = false;
  code_ = kNoCode;
  event_ = nullptr;
}

void Application::end_call(cl_int code) {
  expect(code <= CL_SUCCESS && code >= CL_MAX_SIZE_RESTRICTION_EXCEEDED, "the code is one of OpenCL's");
  expect(code != CL_SUCCESS || !must_fail_, "a call fails if a handle is null, stale or of the wrong kind");
  add(event_);
  if (!has_callback_) return;
  for (const void* handle : handles_) hand_out(handle);
}

unsigned Application::below(unsigned limit) {
  if (input_.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input_.front());
  input_.remove_prefix(1);
  return byte % limit;
}

std::size_t Application::number() {
  const std::size_t byte = below(256);
  if (byte < 160) return byte % 5;
  if (byte < 200) return std::size_t{1} << byte % 13;
  if (byte < 240) return std::size_t{below(256)} << byte % 5;
  const std::size_t near = below(5);
  return byte < 248 ? ~near : (std::size_t{1} << one_of({32, 33, 40, 60, 61, 62, 63})) + near - 2;
}

std::size_t Application::pitch() { return below(2) == 0 ? 0 : below(256) << below(3); }

cl_bool Application::blocking() {
  if (below(4) != 3) return CL_FALSE;
  prepare_to_wait();
  return CL_TRUE;
}

cl_mem_flags Application::memory_flags() {
  if (rarely()) return number();
  return one_of({0, CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) |
         one_of({CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, 0, CL_MEM_ALLOC_HOST_PTR}) |
         one_of({0, 0, 0, 0, 0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS});
}

const std::size_t* Application::small_sizes(unsigned limit) {
  auto* sizes = scratch<std::size_t>();
  std::generate_n(sizes, 3, [&] { return below(limit); });
  return or_null(sizes);
}

const std::size_t* Application::triple(std::size_t least) {
  if (below(4) == 3) return choose<const std::size_t*>();
  auto* sizes = scratch<std::size_t>();
  const unsigned dimensions = one_of({2, 1, 2, 3});
  for (unsigned i = 0; i < 3; ++i) sizes[i] = least + (i < dimensions ? below(3) : 0);
  return sizes;
}

cl_mem Application::memory(bool is_image) {
  for (unsigned tries = 0;; ++tries) {
    auto* const handle = choose<cl_mem>();
    std::size_t size = 0;
    if (tries == 4 || (clGetImageInfo(handle, CL_IMAGE_WIDTH, 0, nullptr, &size) == CL_SUCCESS) == is_image)
      return handle;
  }
}

const std::size_t* Application::properties(std::initializer_list<std::size_t> names,
                                           std::initializer_list<std::size_t> values) {
  auto* const list = scratch<std::size_t>();
  std::size_t* end = list;
  for (unsigned left = below(kListLength + 1); left != 0; --left) {
    *end++ = rarely() ? number() : one_of(names);
    *end++ = rarely() ? number() : one_of(values);
  }
  *end = 0;
  return or_null(list);
}

void* Application::earlier_pointer() {
  auto* pointer = static_cast<char*>(pointers_.rbegin()[below(pointers_.size())]);
  return pointer != nullptr && rarely() ? pointer + below(256) : pointer;
}

cl_uint Application::choose(std::type_identity<cl_uint>) { return last_count_ = one_of({0, 0, 0, 0, 1, 1, 2, 3}); }

cl_int Application::choose(std::type_identity<cl_int>) {
  return one_of({CL_COMPLETE, CL_OUT_OF_RESOURCES, CL_RUNNING, CL_SUBMITTED, CL_QUEUED, -1});
}

// The loader reads through a handle, so the wrong ones are still the driver's.
cl_platform_id Application::choose(std::type_identity<cl_platform_id>) {
  return rarely() ? static_cast<cl_platform_id>(choose_handle(typeid(cl_mem))) : platform().handle;
}

const char* Application::choose(std::type_identity<const char*>) {
  return one_of<const char*>({"", nullptr, "plain", "pointers", "images", "-cl-std=CL3.0 -cl-kernel-arg-info",
                              "-create-library", "-Dvoid=", "header.h"});
}

const cl_image_format* Application::choose(std::type_identity<const cl_image_format*>) {
  auto* format = scratch<cl_image_format>();
  *format = {CL_R + (5 + below(21)) % 21, CL_SNORM_INT8 + (2 + below(18)) % 18};
  return or_null(format);
}

const cl_image_desc* Application::choose(std::type_identity<const cl_image_desc*>) {
  const auto extent = [&] { return rarely() ? number() << 20 : one_of({4, 1, 16, 3, 0, 32}); };
  auto* description = scratch<cl_image_desc>();
  *description = {.image_type = CL_MEM_OBJECT_BUFFER + (1 + below(8)) % 8,
                  .image_width = extent(),
                  .image_height = extent(),
                  .image_depth = extent(),
                  .image_array_size = extent(),
                  .image_row_pitch = pitch(),
                  .image_slice_pitch = pitch(),
                  .num_mip_levels = rarely(),
                  .num_samples = rarely()};
  if (below(4) == 3) description->buffer = choose<cl_mem>();
  if (description->buffer != nullptr && rarely()) description->image_row_pitch = number();
  return or_null(description);
}

// Mostly a recent one of the right kind, held or not.
void* Application::choose_handle(std::type_index type) {
  const unsigned choice = below(256);
  if (choice == 255) return nullptr;
  if (choice == 254) return objects_[below(objects_.size())].handle;
  if (type == typeid(cl_device_id)) return platform().devices[choice % platform().devices.size()];
  std::vector<void*> fitting;
  for (const Object& object : objects_) {
    if (object.type == type) fitting.push_back(object.handle);
  }
  return fitting.empty() ? nullptr : fitting[fitting.size() - 1 - choice % fitting.size()];
}

}  // namespace refcl::fuzz
