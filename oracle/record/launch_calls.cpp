// Entry points that make kernels, set their arguments and launch them.
#include <cstring>

#include "oracle/record/macros.hpp"
#include "oracle/record/recorder.hpp"
#include "support/extensions.hpp"
#include "support/queries.hpp"

namespace refcl::record {
namespace {

using trace::Operand;

void remember(Kernel& kernel, cl_uint index, Kernel::Argument argument) {
  kernel.state.with_lock([&](Kernel::State& state) {
    if (index >= state.arguments.size()) state.arguments.resize(index + 1);
    state.arguments[index] = std::move(argument);
  });
}

trace::Sampler describe(cl_sampler real) {
  const auto query = driver(real).clGetSamplerInfo;
  return {value_from<cl_bool>(query, real, CL_SAMPLER_NORMALIZED_COORDS),
          value_from<cl_addressing_mode>(query, real, CL_SAMPLER_ADDRESSING_MODE),
          value_from<cl_filter_mode>(query, real, CL_SAMPLER_FILTER_MODE)};
}

// Not every driver tells an argument's type, so a value is taken for a handle if it is one.
cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return guard([&] {
    const Ref<Kernel> kernel = resolve(handle);
    const void* candidate = nullptr;
    if (value != nullptr && size == sizeof candidate) std::memcpy(&candidate, value, size);
    if (Lookup::find(candidate, Kind::memory).outcome == Lookup::Outcome::stale) return CL_INVALID_MEM_OBJECT;

    Kernel::Argument argument = {
        {.kind = value != nullptr ? Operand::Kind::value : Operand::Kind::no_value, .size = size}};
    const void* real = nullptr;
    if (const Ref<Memory> memory = find<Memory>(candidate)) {
      real = memory->real;
      argument.memory = candidate;
    } else if (const Ref<Sampler> sampler = find<Sampler>(candidate)) {
      real = sampler->real;
      argument.operand = {.kind = Operand::Kind::sampler, .sampler = describe(sampler->real)};
    } else if (const Ref<Queue> queue = find<Queue>(candidate)) {
      real = queue->real;
    }
    check(driver(kernel->real).clSetKernelArg(kernel->real, index, size, real != nullptr ? &real : value));
    if (value != nullptr && real == nullptr) argument.operand = Use::of_value(value, size).operand;
    remember(*kernel, index, std::move(argument));
    return CL_SUCCESS;
  });
}

void remember_pointer(Kernel& kernel, cl_uint index, const void* pointer) {
  remember(kernel, index, {{.kind = Operand::Kind::no_value, .size = sizeof pointer}, nullptr, pointer});
}

cl_int set_svm_argument(cl_kernel handle, cl_uint index, const void* pointer) {
  return guard([&] {
    const Ref<Kernel> kernel = resolve(handle);
    check(driver(kernel->real).clSetKernelArgSVMPointer(kernel->real, index, pointer));
    remember_pointer(*kernel, index, pointer);
    return CL_SUCCESS;
  });
}

cl_int set_execution_info(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  return guard([&] {
    const Ref<Kernel> kernel = resolve(handle);
    check(driver(kernel->real).clSetKernelExecInfo(kernel->real, name, size, value));
    const auto* pointers = static_cast<const void* const*>(value);
    kernel->state.with_lock([&](Kernel::State& state) {
      const auto take_list = [&](std::vector<const void*>& list) {
        list.assign(pointers, pointers + size / sizeof *pointers);
      };
      const auto take_switch = [&](cl_uint type) {
        *static_cast<const cl_bool*>(value) != CL_FALSE ? void(state.indirect_usm_types.insert(type))
                                                        : void(state.indirect_usm_types.erase(type));
      };
      switch (name) {
        case CL_KERNEL_EXEC_INFO_SVM_PTRS: return take_list(state.indirect_svm);
        case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: return take_list(state.indirect_usm);
        case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL: return take_switch(CL_MEM_TYPE_HOST_INTEL);
        case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL: return take_switch(CL_MEM_TYPE_DEVICE_INTEL);
        case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL: return take_switch(CL_MEM_TYPE_SHARED_INTEL);
        case kKernelExecInfoDevicePointers: return void(state.follows_buffer_addresses = size != 0);
        default: return;
      }
    });
    return CL_SUCCESS;
  });
}

void take_arguments(Job& job, const Kernel::State& state, const Context& context) {
  const auto add_svm = [&](std::vector<Use>& list, const void* pointer) {
    Ref<Store> store = context.find_svm(pointer);
    if (!store) store = context.find_svm(static_cast<const char*>(pointer) - 1);  // the end of a range
    if (store) return list.push_back(Use::of_svm(std::move(store), pointer));
    job.command.obstacle = "it is given a pointer that is in no SVM or USM allocation";
  };
  for (const Kernel::Argument& argument : state.arguments) {
    if (argument.svm != nullptr) {
      add_svm(job.uses, argument.svm);
    } else if (argument.memory == nullptr) {
      job.uses.push_back({argument.operand});
    } else if (const Ref<Memory> memory = find<Memory>(argument.memory)) {
      job.uses.push_back(Use::of(memory));
    } else {
      job.command.obstacle = "one of its arguments is a memory object that has been released";
    }
  }
  if (state.follows_buffer_addresses || std::ranges::any_of(state.arguments, &Kernel::Argument::is_buffer_address))
    job.command.obstacle = "it reaches a buffer by its address, which a trace cannot hold";
  for (const void* pointer : state.indirect_svm) add_svm(job.indirect, pointer);
  for (const void* pointer : state.indirect_usm) add_svm(job.indirect, pointer);
  if (state.indirect_usm_types.empty()) return;
  context.svm.with_lock([&](const auto& stores) {
    for (const auto& [address, store] : stores) {
      if (store->usm && state.indirect_usm_types.contains(store->usm->type))
        job.indirect.push_back(Use::of_svm(store, reinterpret_cast<const void*>(address)));
    }
  });
}

// The size that the launch will have, or would with the largest group if the local size is the driver's to choose.
size_t sub_group_size(cl_kernel kernel, cl_device_id device, const trace::Launch& launch) {
  const cl_icd_dispatch& calls = driver(kernel);
  if (value_from<cl_uint>(calls.clGetDeviceInfo, device, CL_DEVICE_MAX_NUM_SUB_GROUPS) == 0) return 0;
  const trace::Sizes local = launch.local[0] != 0 ? launch.local : trace::Sizes{launch.max_group_size, 1, 1};
  return value_from<size_t>(calls.clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                            launch.dimensions * sizeof local[0], local.data());
}

void describe_program(trace::Writer& writer, trace::Command& command, const Kernel& kernel, const Queue& queue) {
  static std::uint64_t builds_launched = 0;
  kernel.program->builds.with_lock([&](auto& builds) {
    // A sub-device runs what was built for its parent.
    const auto entry = builds.contains(queue.device->real) ? builds.find(queue.device->real) : builds.begin();
    if (entry == builds.end() || !entry->second.recipe->obstacle.empty()) {
      command.obstacle =
          entry == builds.end() ? "its program has built-in kernels only" : entry->second.recipe->obstacle;
      return;
    }
    auto& [recipe, stored, number] = entry->second;
    if (number == 0) {
      trace::Program program = recipe->program;
      program.macros = predefined_macros(*recipe, queue);
      stored = writer.store(program);
      number = ++builds_launched;
    }
    command.launch.program = stored;
    command.launch.build = number;
    const auto may_have_sub_groups = [](const trace::Unit& unit) {
      return unit.form != trace::Unit::Form::source || unit.text.find("sub_group") != std::string::npos;
    };
    if (std::ranges::any_of(recipe->program.units, may_have_sub_groups))
      command.launch.sub_group_size = sub_group_size(kernel.real, queue.device->real, command.launch);
  });
}

cl_int launch(const Request& request, cl_kernel handle, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, const std::function<cl_int(const Turn&, cl_kernel)>& enqueue) {
  return guard([&] {
    const Ref<Queue> queue = resolve(request.queue);
    const Ref<Kernel> kernel = resolve(handle);
    const cl_icd_dispatch& calls = driver(kernel->real);
    auto job = std::make_shared<Job>();
    if (dimensions >= 1 && dimensions <= 3 && global != nullptr && std::count(global, global + dimensions, 0) == 0) {
      job->command.type = CL_COMMAND_NDRANGE_KERNEL;
      trace::Launch& launch = job->command.launch;
      launch = {.kernel = text_from(calls.clGetKernelInfo, kernel->real, CL_KERNEL_FUNCTION_NAME),
                .dimensions = dimensions,
                .max_group_size = value_from<size_t>(calls.clGetKernelWorkGroupInfo, kernel->real, queue->device->real,
                                                     CL_KERNEL_WORK_GROUP_SIZE)};
      std::copy_n(global, dimensions, launch.global.begin());
      if (offset != nullptr) std::copy_n(offset, dimensions, launch.offset.begin());
      if (local != nullptr) std::copy_n(local, dimensions, launch.local.begin());
      kernel->state.with_lock([&](const Kernel::State& state) { take_arguments(*job, state, *queue->context); });
      job->complete_description = [=](trace::Writer& writer, Job& self) {
        describe_program(writer, self.command, *kernel, *queue);
      };
    }
    Recorder& recorder = Recorder::instance();
    return recorder.submit(request, job, [&](const Turn& turn) {
      return recorder.note_outcome("clEnqueueNDRangeKernel", enqueue(turn, kernel->real));
    });
  });
}

cl_int launch_native(cl_command_queue queue, void (*function)(void*), void* block, size_t size, cl_uint count,
                     const cl_mem* memory, const void** places, cl_uint waits, const cl_event* wait_list,
                     cl_event* event) {
  return guard([&] {
    auto job = std::make_shared<Job>();
    job->command = {.type = CL_COMMAND_NATIVE_KERNEL, .obstacle = "it is a function of the application's"};
    // The block holds handles too, so the driver gets a copy with its own.
    std::string copy = Use::of_value(block, size).operand.value;
    std::vector<const void*> moved;
    for (cl_uint index = 0; memory != nullptr && places != nullptr && index < count; ++index) {
      const size_t offset = reinterpret_cast<size_t>(places[index]) - reinterpret_cast<size_t>(block);
      cl_mem real = unwrap(memory[index]);
      if (offset >= copy.size() || copy.size() - offset < sizeof real) return CL_INVALID_VALUE;
      moved.push_back(std::memcpy(&copy[offset], &real, sizeof real));
      if (real != nullptr) job->uses.push_back(Use::of(resolve(memory[index])));
    }
    return Recorder::instance().submit({queue, waits, wait_list, event}, job, [&](const Turn& turn) {
      return turn.calls.clEnqueueNativeKernel(turn.queue, function, block != nullptr ? copy.data() : nullptr, size,
                                              count, Unwrapped(count, memory), moved.empty() ? places : moved.data(),
                                              turn.wait_count, turn.wait_list, turn.event);
    });
  });
}

}  // namespace

cl_int set_usm_argument(cl_kernel handle, cl_uint index, const void* pointer) {
  return guard([&] {
    const Ref<Kernel> kernel = resolve(handle);
    check(REFCL_DRIVER_FUNCTION(kernel->program->context->real, clSetKernelArgMemPointerINTEL)(kernel->real, index,
                                                                                               pointer));
    remember_pointer(*kernel, index, pointer);
    return CL_SUCCESS;
  });
}

cl_int set_buffer_address_argument(cl_kernel handle, cl_uint index, cl_ulong address) {
  return guard([&] {
    const Ref<Kernel> kernel = resolve(handle);
    const auto set = reinterpret_cast<decltype(&set_buffer_address_argument)>(
        extension_function(kernel->program->context->real, "clSetKernelArgDevicePointerEXT"));
    check(set(kernel->real, index, address));
    remember(*kernel, index,
             {.operand = {.kind = Operand::Kind::no_value, .size = sizeof address}, .is_buffer_address = address != 0});
    return CL_SUCCESS;
  });
}

void add_launch_calls(cl_icd_dispatch& t) {
  t.clSetKernelArg = set_argument;
  t.clSetKernelArgSVMPointer = set_svm_argument;
  t.clSetKernelExecInfo = set_execution_info;
  t.clEnqueueNativeKernel = launch_native;
  t.clCreateKernel = [](cl_program handle, const char* name, cl_int* code_ret) {
    return guard(code_ret, [&](cl_int* code) {
      const Ref<Program> program = resolve(handle);
      cl_kernel real = driver(program->real).clCreateKernel(program->real, name, code);
      Recorder::instance().note_outcome("clCreateKernel", *code);
      return wrap(real, program);
    });
  };
  t.clCreateKernelsInProgram = [](cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count_ret) {
    return guard([&] {
      const Ref<Program> program = resolve(handle);
      cl_uint count = 0;
      check(driver(program->real).clCreateKernelsInProgram(program->real, capacity, kernels, &count));
      for (cl_uint index = 0; kernels != nullptr && index < count; ++index)
        kernels[index] = wrap(kernels[index], program);
      if (count_ret != nullptr) *count_ret = count;
      return CL_SUCCESS;
    });
  };
  t.clCloneKernel = [](cl_kernel handle, cl_int* code_ret) {
    return guard(code_ret, [&](cl_int* code) {
      const Ref<Kernel> kernel = resolve(handle);
      cl_kernel clone = wrap(driver(kernel->real).clCloneKernel(kernel->real, code), kernel->program);
      const Kernel::State state = kernel->state.with_lock([](const Kernel::State& its) { return its; });
      if (clone != nullptr) resolve(clone)->state.with_lock([&](Kernel::State& its) { its = state; });
      return clone;
    });
  };
  t.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                                cl_event* event) {
    return launch({queue, waits, wait_list, event}, kernel, dimensions, offset, global, local,
                  [&](const Turn& turn, cl_kernel real) {
                    return turn.calls.clEnqueueNDRangeKernel(turn.queue, real, dimensions, offset, global, local,
                                                             turn.wait_count, turn.wait_list, turn.event);
                  });
  };
  t.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* wait_list,
                       cl_event* event) {
    const size_t one = 1;
    return launch({queue, waits, wait_list, event}, kernel, 1, nullptr, &one, &one,
                  [](const Turn& turn, cl_kernel real) {
                    return turn.calls.clEnqueueTask(turn.queue, real, turn.wait_count, turn.wait_list, turn.event);
                  });
  };
}

}  // namespace refcl::record
