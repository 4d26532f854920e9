// Entry points that take any memory object.
#include "icd/api/enqueue.hpp"
#include "icd/api/memory_rules.hpp"
#include "icd/api/reply.hpp"
#include "runtime/core/memory/addressed_buffers.hpp"
#include "support/extensions.hpp"

using namespace refcl;
using namespace refcl::api;

cl_int clRetainMemObject(cl_mem handle) { return retain(__func__, handle, Kind::memory); }
cl_int clReleaseMemObject(cl_mem handle) { return release(__func__, handle, Kind::memory); }

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Memory> memory = resolve<Memory>(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_MEM_TYPE: return reply.with<cl_mem_object_type>(memory->type());
      case CL_MEM_FLAGS: return reply.with<cl_mem_flags>(memory->flags());
      case CL_MEM_SIZE: return reply.with<size_t>(memory->size());
      case CL_MEM_OFFSET: return reply.with<size_t>(memory->offset());
      case CL_MEM_HOST_PTR: return reply.with<void*>(memory->host_pointer());
      case CL_MEM_MAP_COUNT: return reply.with<cl_uint>(memory->mappings().count(memory.get()));
      case CL_MEM_REFERENCE_COUNT: return reply.with<cl_uint>(memory->reference_count());
      case CL_MEM_CONTEXT: return reply.with_handle<cl_context>(&memory->context());
      case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.with_handle<cl_mem>(memory->parent());
      case CL_MEM_USES_SVM_POINTER: return reply.with<cl_bool>(memory->uses_svm_pointer());
      case CL_MEM_PROPERTIES: return reply.with_list<cl_mem_properties>(memory->properties());
      case kMemDeviceAddress:
        require(memory->type() == CL_MEM_OBJECT_BUFFER && has_published_address(memory->root()), CL_INVALID_OPERATION,
                "this is no buffer that was created with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
        return reply.with_list<const std::byte*>(
            std::vector<const std::byte*>(memory->context().devices().size(), memory->data()));
      default: unknown_query(name);
    }
  });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void (*callback)(cl_mem, void*), void* user_data) {
  return call(__func__, [&] {
    const Ref<Memory> memory = resolve<Memory>(handle);
    require_callback(callback);
    memory->on_destruction([=] { callback(handle, user_data); });
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint wait_count,
                               const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    const Ref<Memory> memory = resolve_in<Memory>(enqueue.context(), handle);
    require(enqueue.unmap(CL_COMMAND_UNMAP_MEM_OBJECT, {{}, memory}, pointer), CL_INVALID_VALUE,
            "no mapping of this memory object is at {}", pointer);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                                  cl_event* event) {
  return call(__func__, [&] {
    const Enqueue enqueue(queue, wait_count, wait_list, event);
    require_nonempty_list(count, handles, "mem_objects");
    check_migration_flags(flags);
    std::vector<Operand> operands;
    for (cl_mem handle : std::span(handles, count)) {
      const Ref<Memory> memory = resolve_in<Memory>(enqueue.context(), handle);
      operands.push_back({Region::linear(memory->data(), memory->size()), memory});
    }
    enqueue.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, std::make_unique<MigrateCommand>(operands));
  });
}
