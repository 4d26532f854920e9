#include "oracle/replay/command_replay.hpp"

#include <algorithm>
#include <cstring>

#include "oracle/trace/geometry.hpp"
#include "support/queries.hpp"

namespace refcl::oracle {
namespace {

using trace::Block;
using trace::Operand;
using trace::Sizes;

// Those of a trace are untrusted, and others would make the driver use a pointer that it is not given.
constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr Sizes kCorner = {};

#define ENQUEUE(function, ...) REFCL_CALL(function, device_.queue(), __VA_ARGS__, 0, nullptr, nullptr)

Owned<cl_mem> make_image(cl_context context, cl_mem_flags flags, const trace::Image& image, const void* bytes,
                         cl_mem parent, size_t row_pitch) {
  const cl_image_format format = {image.order, image.channel_type};
  cl_image_desc description = trace::description_of(image);
  description.buffer = parent;
  description.image_row_pitch = row_pitch;
  return REFCL_CREATE(MemObject, clCreateImage, context, flags, &format, &description, const_cast<void*>(bytes));
}

}  // namespace

Owned<cl_mem> make_memory(cl_context context, const Block& block, cl_mem_flags host_flag, const char* bytes) {
  const cl_mem_flags flags = (block.flags & kKernelAccess) | host_flag;
  if (block.kind == Block::Kind::image) return make_image(context, flags, block.image, bytes, nullptr, 0);
  return REFCL_CREATE(MemObject, clCreateBuffer, context, flags, block.size, const_cast<char*>(bytes));
}

Side::Side(const Operand& operand) : region(operand.box.extent) {
  if (operand.kind != Operand::Kind::memory) return;
  const bool is_image = operand.image.type != 0;
  origin = trace::origin_of(operand.box.start - (is_image ? operand.offset : 0), operand.box);
  if (!is_image) return;
  origin[0] /= trace::pixel_size(operand.image);
  region[0] /= trace::pixel_size(operand.image);
}

CommandReplay::CommandReplay(const ReplayDevice& replay_device, const trace::Command& command, cl_program program,
                             const trace::Snapshot& before)
    : device_(replay_device), command_(command) {
  for (std::size_t index = 0; index < before.size(); ++index) {
    blocks_.push_back(make_block(command.blocks[index], before[index]));
    if (command.is_launch() && command.blocks[index].kind == Block::Kind::svm) svm_blocks_.push_back(index);
  }
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (command.blocks[index].kind != Block::Kind::svm) continue;
    std::string bytes = before[index];
    relocate(bytes, true);
    ENQUEUE(clEnqueueSVMMemcpy, CL_TRUE, handle_of(index), bytes.data(), bytes.size());
  }
  make_operands(program);
}

CommandReplay::CommandReplay(const ReplayDevice& replay_device, const trace::Command& command, cl_program program,
                             const std::vector<Owned<cl_mem>>& memory)
    : device_(replay_device), command_(command), blocks_(memory.begin(), memory.end()) {
  make_operands(program);
}

void CommandReplay::make_operands(cl_program program) {
  for (const Operand& operand : command_.operands) views_.push_back(make_view(operand));
  if (!command_.is_launch()) return;
  kernel_ = REFCL_CREATE(Kernel, clCreateKernel, program, command_.launch.kernel.c_str());
  set_arguments();
}

std::shared_ptr<void> CommandReplay::make_block(const Block& block, const std::string& bytes) const {
  cl_context context = device_.context();
  const cl_mem_flags access = block.flags & kKernelAccess;
  if (block.kind == Block::Kind::image || block.kind == Block::Kind::buffer)
    return make_memory(context, block, CL_MEM_COPY_HOST_PTR, bytes.data());
  if (block.kind == Block::Kind::host) {
    const auto copy = std::make_shared<std::string>(bytes);
    return {copy, copy->data()};
  }
  // The host does not look on, so the grain makes no difference.
  const bool has_svm = value_from<cl_bitfield>(clGetDeviceInfo, device_.handle(), CL_DEVICE_SVM_CAPABILITIES) != 0;
  void* address = has_svm ? clSVMAlloc(context, access, block.size, 0) : nullptr;
  if (address == nullptr) throw trace::Obstacle("it uses shared virtual memory, which this driver does not give");
  return {address, [context, queue = device_.queue()](void* allocation) {
            clFinish(queue);
            clSVMFree(context, allocation);
          }};
}

Owned<cl_mem> CommandReplay::make_view(const Operand& operand) const {
  if (operand.kind != Operand::Kind::memory) return nullptr;
  const Block& block = command_.blocks[operand.block];
  if (block.kind == Block::Kind::host || block.kind == Block::Kind::svm) return nullptr;
  const cl_mem_flags access = operand.flags & kKernelAccess;
  Owned<cl_mem> memory = std::static_pointer_cast<_cl_mem>(blocks_[operand.block]);
  if (block.kind == Block::Kind::image && operand.image == block.image) return memory;
  if (operand.size != block.size || (operand.flags != block.flags && operand.image.type == 0)) {
    const cl_buffer_region region = {operand.offset, operand.size};
    memory = REFCL_CREATE(MemObject, clCreateSubBuffer, memory.get(), access, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
  if (operand.image.type == 0) return memory;
  const bool has_pitch = block.kind == Block::Kind::buffer && operand.image.type == CL_MEM_OBJECT_IMAGE2D;
  return make_image(device_.context(), access, operand.image, nullptr, memory.get(),
                    has_pitch ? operand.image.row_pitch : 0);
}

// SVM is elsewhere than it was. Each aligned word that points into it is taken for a pointer.
void CommandReplay::relocate(std::string& bytes, bool is_inward) const {
  std::uint64_t word = 0;
  for (std::size_t at = 0; !svm_blocks_.empty() && at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    const auto moves = [&](std::size_t index, bool is_end) {
      std::uint64_t from = command_.blocks[index].address;
      auto to = reinterpret_cast<std::uint64_t>(handle_of(index));
      if (!is_inward) std::swap(from, to);
      if (word - from >= command_.blocks[index].size + (is_end ? 1 : 0)) return false;
      word += to - from;
      std::memcpy(&bytes[at], &word, sizeof word);
      return true;
    };
    // A pointer just past one allocation may also be the start of the next.
    for (const bool is_end : {false, true}) {
      if (std::ranges::any_of(svm_blocks_, [&](std::size_t index) { return moves(index, is_end); })) break;
    }
  }
}

void CommandReplay::set_arguments() {
  for (cl_uint index = 0; index < command_.operands.size(); ++index) {
    const Operand& operand = command_.operands[index];
    if (cl_mem memory = views_[index].get()) {
      REFCL_CALL(clSetKernelArg, kernel(), index, sizeof memory, &memory);
    } else if (operand.kind == Operand::Kind::memory) {
      REFCL_CALL(clSetKernelArgSVMPointer, kernel(), index,
                 static_cast<char*>(handle_of(operand.block)) + operand.offset);
    } else if (operand.kind == Operand::Kind::sampler) {
      const auto [is_normalized, addressing, filter] = operand.sampler;
      samplers_.push_back(REFCL_CREATE(Sampler, clCreateSampler, device_.context(), is_normalized, addressing, filter));
      cl_sampler sampler = samplers_.back().get();
      REFCL_CALL(clSetKernelArg, kernel(), index, sizeof sampler, &sampler);
    } else if (operand.kind == Operand::Kind::no_value) {
      REFCL_CALL(clSetKernelArg, kernel(), index, operand.size, nullptr);
    } else {
      std::string value = operand.value;
      relocate(value, true);
      REFCL_CALL(clSetKernelArg, kernel(), index, value.size(), value.data());
    }
  }
  std::vector<void*> pointers;
  pointers.reserve(svm_blocks_.size());
  for (const std::size_t index : svm_blocks_) pointers.push_back(handle_of(index));
  if (!pointers.empty())
    REFCL_CALL(clSetKernelExecInfo, kernel(), CL_KERNEL_EXEC_INFO_SVM_PTRS, pointers.size() * sizeof(void*),
               pointers.data());
}

std::vector<Parameter> CommandReplay::parameters() const {
  std::vector<Parameter> parameters;
  for (cl_uint index = 0; kernel_ && index < command_.operands.size(); ++index) {
    parameters.push_back({text_from(clGetKernelArgInfo, kernel(), index, CL_KERNEL_ARG_NAME),
                          text_from(clGetKernelArgInfo, kernel(), index, CL_KERNEL_ARG_TYPE_NAME)});
  }
  return parameters;
}

Owned<cl_event> CommandReplay::run(const Sizes& local) {
  Owned<cl_event> owner;
  if (command_.is_launch()) {
    const trace::Launch& launch = command_.launch;
    cl_event event = nullptr;
    REFCL_CALL(clEnqueueNDRangeKernel, device_.queue(), kernel(), launch.dimensions, launch.offset.data(),
               launch.global.data(), local[0] != 0 ? local.data() : nullptr, 0, nullptr, &event);
    owner.reset(event, clReleaseEvent);
    const cl_int waited = clWaitForEvents(1, &event);
    const auto status = value_from<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    require_success(status < 0 ? status : waited, "the launch");
  } else if (command_.is_map() || command_.is_unmap()) {
    if (command_.moves_bytes()) transfer_through_mapping();
  } else {
    transfer();
  }
  REFCL_CALL(clFinish, device_.queue());
  return owner;
}

char* CommandReplay::address_of(const Operand& operand) const {
  return static_cast<char*>(handle_of(operand.block)) + operand.box.start;
}

void CommandReplay::transfer() {
  const Operand& source = command_.operands[0];
  const Operand& target = command_.operands[1];
  const Side from(source);
  const Side to(target);
  cl_mem in = views_[0].get();
  cl_mem out = views_[1].get();
  const size_t size = target.box.extent[0];
  const std::string& pattern = source.value;
  switch (command_.type) {
    case CL_COMMAND_READ_BUFFER:
      return ENQUEUE(clEnqueueReadBuffer, in, CL_TRUE, source.box.start, size, address_of(target));
    case CL_COMMAND_WRITE_BUFFER:
      return ENQUEUE(clEnqueueWriteBuffer, out, CL_TRUE, target.box.start, size, address_of(source));
    case CL_COMMAND_COPY_BUFFER: return ENQUEUE(clEnqueueCopyBuffer, in, out, source.box.start, target.box.start, size);
    case CL_COMMAND_FILL_BUFFER:
      return ENQUEUE(clEnqueueFillBuffer, out, pattern.data(), pattern.size(), target.box.start, size);
    case CL_COMMAND_READ_BUFFER_RECT:
      return ENQUEUE(clEnqueueReadBufferRect, in, CL_TRUE, from.origin.data(), kCorner.data(), from.region.data(),
                     source.box.row_pitch, source.box.slice_pitch, 0, 0, address_of(target));
    case CL_COMMAND_WRITE_BUFFER_RECT:
      return ENQUEUE(clEnqueueWriteBufferRect, out, CL_TRUE, to.origin.data(), kCorner.data(), to.region.data(),
                     target.box.row_pitch, target.box.slice_pitch, 0, 0, address_of(source));
    case CL_COMMAND_COPY_BUFFER_RECT:
      return ENQUEUE(clEnqueueCopyBufferRect, in, out, from.origin.data(), to.origin.data(), to.region.data(),
                     source.box.row_pitch, source.box.slice_pitch, target.box.row_pitch, target.box.slice_pitch);
    case CL_COMMAND_READ_IMAGE:
      return ENQUEUE(clEnqueueReadImage, in, CL_TRUE, from.origin.data(), from.region.data(), 0, 0, address_of(target));
    case CL_COMMAND_WRITE_IMAGE:
      return ENQUEUE(clEnqueueWriteImage, out, CL_TRUE, to.origin.data(), to.region.data(), 0, 0, address_of(source));
    case CL_COMMAND_COPY_IMAGE:
      return ENQUEUE(clEnqueueCopyImage, in, out, from.origin.data(), to.origin.data(), to.region.data());
    case CL_COMMAND_FILL_IMAGE:
      return ENQUEUE(clEnqueueFillImage, out, pattern.data(), to.origin.data(), to.region.data());
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
      return ENQUEUE(clEnqueueCopyImageToBuffer, in, out, from.origin.data(), from.region.data(), target.box.start);
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE:
      return ENQUEUE(clEnqueueCopyBufferToImage, in, out, source.box.start, to.origin.data(), to.region.data());
    case CL_COMMAND_SVM_MEMCPY:
      return ENQUEUE(clEnqueueSVMMemcpy, CL_TRUE, address_of(target), address_of(source), size);
    default: return ENQUEUE(clEnqueueSVMMemFill, address_of(target), pattern.data(), pattern.size(), size);
  }
}

// A map and an unmap are each repeated as the pair of both.
void CommandReplay::transfer_through_mapping() {
  const std::size_t side = command_.is_map() ? 0 : 1;
  const Operand& mapped = command_.operands[side];
  const Operand& host = command_.operands[1 - side];
  cl_mem memory = views_[side].get();
  const cl_map_flags flags = command_.map_flags;
  Region region = {nullptr, mapped.box.extent};
  void* pointer = nullptr;
  cl_int code = CL_SUCCESS;
  if (memory == nullptr) {
    pointer = address_of(mapped);
    ENQUEUE(clEnqueueSVMMap, CL_TRUE, flags, pointer, region.extent[0]);
  } else if (mapped.image.type == 0) {
    pointer = clEnqueueMapBuffer(device_.queue(), memory, CL_TRUE, flags, mapped.box.start, region.extent[0], 0,
                                 nullptr, nullptr, &code);
  } else {
    const Side pixels(mapped);
    pointer = clEnqueueMapImage(device_.queue(), memory, CL_TRUE, flags, pixels.origin.data(), pixels.region.data(),
                                &region.row_pitch, &region.slice_pitch, 0, nullptr, nullptr, &code);
    if (mapped.image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) region.row_pitch = region.slice_pitch;
  }
  require_success(code, "mapping");
  region.start = static_cast<std::byte*>(pointer);
  const Region own = trace::region_of(host.box, handle_of(host.block));
  command_.is_map() ? copy(region, own) : copy(own, region);
  memory != nullptr ? ENQUEUE(clEnqueueUnmapMemObject, memory, pointer) : ENQUEUE(clEnqueueSVMUnmap, pointer);
}

trace::Snapshot CommandReplay::results() const {
  trace::Snapshot snapshot;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = command_.blocks[index];
    std::string& bytes = snapshot.emplace_back(block.size, '\0');
    auto* memory = static_cast<cl_mem>(handle_of(index));
    switch (block.kind) {
      case Block::Kind::host: std::memcpy(bytes.data(), handle_of(index), bytes.size()); break;
      case Block::Kind::buffer: ENQUEUE(clEnqueueReadBuffer, memory, CL_TRUE, 0, bytes.size(), bytes.data()); break;
      case Block::Kind::image:
        ENQUEUE(clEnqueueReadImage, memory, CL_TRUE, kCorner.data(), block.image.extent.data(), 0, 0, bytes.data());
        break;
      case Block::Kind::svm:
        ENQUEUE(clEnqueueSVMMemcpy, CL_TRUE, bytes.data(), handle_of(index), bytes.size());
        relocate(bytes, false);
    }
  }
  return snapshot;
}

}  // namespace refcl::oracle
