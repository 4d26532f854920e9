#include "oracle/record/proxies.hpp"

#include "oracle/record/recorder.hpp"
#include "oracle/trace/geometry.hpp"
#include "support/immortal.hpp"
#include "support/queries.hpp"

namespace refcl::record {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

template <class Handle>
Handle immortal_proxy(Handle real) {
  static Immortal<Guarded<std::map<Handle, Handle>>> known;
  if (real == nullptr) return nullptr;
  return known->with_lock([&](std::map<Handle, Handle>& handles) {
    Handle& own = handles[real];
    return own != nullptr ? own : own = wrap(real);
  });
}

trace::Image describe_image(cl_mem real, cl_mem_object_type type, bool is_in_buffer) {
  const auto size = [&](cl_image_info name) {
    return std::max<size_t>(value_from<size_t>(driver(real).clGetImageInfo, real, name), 1);
  };
  const auto format = value_from<cl_image_format>(driver(real).clGetImageInfo, real, CL_IMAGE_FORMAT);
  trace::Image image = {type, format.image_channel_order, format.image_channel_data_type, {size(CL_IMAGE_WIDTH), 1, 1}};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    image.extent[1] = size(CL_IMAGE_ARRAY_SIZE);
  } else if (type != CL_MEM_OBJECT_IMAGE1D && type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    image.extent[1] = size(CL_IMAGE_HEIGHT);
  }
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) image.extent[2] = size(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE3D) image.extent[2] = size(CL_IMAGE_DEPTH);
  const bool has_own_pitch = is_in_buffer && type == CL_MEM_OBJECT_IMAGE2D;
  image.row_pitch = has_own_pitch ? size(CL_IMAGE_ROW_PITCH) : image.extent[0] * trace::pixel_size(image);
  return image;
}

}  // namespace

void check(cl_int code) { require(code == CL_SUCCESS, code, "the driver returned {}", error_name(code)); }

cl_platform_id own_handle(cl_platform_id real) { return immortal_proxy(real); }
cl_device_id own_handle(cl_device_id real) { return immortal_proxy(real); }

Store::~Store() {
  if (usm && usm->free) usm->free();
  if (block.storage != 0 && block.began_blank) Recorder::instance().note_release(block.storage);
}

Context::~Context() {
  for (const auto& [device, queue] : private_queues) driver(queue).clReleaseCommandQueue(queue);
}

cl_command_queue Context::private_queue(const Device& device) {
  if (const auto known = private_queues.find(&device); known != private_queues.end()) return known->second;
  cl_int code = CL_SUCCESS;
  cl_command_queue queue = driver(real).clCreateCommandQueue(real, device.real, 0, &code);
  check(code);
  return private_queues[&device] = queue;
}

Ref<Store> Context::find_svm(const void* address) const {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  return svm.with_lock([&](const auto& stores) -> Ref<Store> {
    const auto below = stores.lower_bound(number);
    return below != stores.end() && number - below->first < below->second->block.size ? below->second : nullptr;
  });
}

Memory::Memory(cl_mem real, Ref<Context> context, Ref<Memory> made_from)
    : Proxy(real), context(std::move(context)), parent(std::move(made_from)) {
  const auto query = driver(real).clGetMemObjectInfo;
  const auto type = value_from<cl_mem_object_type>(query, real, CL_MEM_TYPE);
  const auto flags = value_from<cl_mem_flags>(query, real, CL_MEM_FLAGS);
  if (type == CL_MEM_OBJECT_PIPE || (parent && !parent->store)) return;

  const cl_mem_flags inherited = parent ? parent->view.flags : CL_MEM_READ_WRITE;
  view = {.kind = trace::Operand::Kind::memory,
          .size = value_from<size_t>(query, real, CL_MEM_SIZE),
          .offset = parent ? parent->view.offset : 0,
          .flags = (flags & kKernelAccess) != 0 ? flags & kKernelAccess : inherited};
  if (type == CL_MEM_OBJECT_BUFFER) {
    view.offset += value_from<size_t>(query, real, CL_MEM_OFFSET);
  } else {
    view.image = describe_image(real, type, parent && parent->store->block.kind == trace::Block::Kind::buffer);
    view.size = view.image.row_pitch * view.image.extent[1] * view.image.extent[2];
    if (trace::pixel_size(view.image) == 0) return;
  }
  if (parent) {
    if (view.offset + view.size <= parent->store->block.size) store = parent->store;
    return;
  }
  store = make_ref<Store>(
      trace::Block{.kind = type == CL_MEM_OBJECT_BUFFER ? trace::Block::Kind::buffer : trace::Block::Kind::image,
                   .size = view.size,
                   .flags = view.flags,
                   .began_blank = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == 0,
                   .image = view.image},
      real);
  store->hides_from_host = (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0;
  store->is_out_of_reach = (flags & CL_MEM_USE_HOST_PTR) == 0;
}

}  // namespace refcl::record
