#include "oracle/record/job.hpp"

#include <algorithm>
#include <cstring>

#include "oracle/trace/geometry.hpp"
#include "support/queries.hpp"

namespace refcl::record {
namespace {

using trace::Block;
using trace::Operand;

// A transfer's block is whole pages of this size, so that a write just beside its bytes is seen too.
constexpr std::uint64_t kPage = 4096;

struct Span {
  std::uint64_t begin;
  std::uint64_t end;
};

Span span_of(const Use& use, bool is_launch) {
  const Operand& operand = use.operand;
  const std::uint64_t size = use.store->block.size;
  if (is_launch && !use.memory) return {0, size};
  if (is_launch || operand.image.type != 0) return {operand.offset, operand.offset + operand.size};
  return {operand.box.start / kPage * kPage, std::min(size, (*trace::end_of(operand.box) + kPage - 1) / kPage * kPage)};
}

void read_through_copy(const Store& store, cl_context context, cl_command_queue queue, Span span, void* to) {
  const cl_icd_dispatch& calls = driver(queue);
  const std::size_t size = span.end - span.begin;
  cl_int code = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)> copy(
      calls.clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, &code), calls.clReleaseMemObject);
  check(code);
  const trace::Sizes origin = {};
  check(store.block.kind == Block::Kind::image
            ? calls.clEnqueueCopyImageToBuffer(queue, store.real, copy.get(), origin.data(),
                                               store.block.image.extent.data(), 0, 0, nullptr, nullptr)
            : calls.clEnqueueCopyBuffer(queue, store.real, copy.get(), span.begin, 0, size, 0, nullptr, nullptr));
  check(calls.clEnqueueReadBuffer(queue, copy.get(), CL_TRUE, 0, size, to, 0, nullptr, nullptr));
}

void read_span(const Store& store, const Queue& beside, Span span, void* to) {
  if (span.begin >= span.end) return;
  cl_command_queue queue = beside.context->private_queue(*beside.device);
  const cl_icd_dispatch& calls = driver(queue);
  const std::size_t size = span.end - span.begin;
  const trace::Sizes origin = {};
  if (store.hides_from_host) return read_through_copy(store, beside.context->real, queue, span, to);
  if (store.block.kind == Block::Kind::image) {
    check(calls.clEnqueueReadImage(queue, store.real, CL_TRUE, origin.data(), store.block.image.extent.data(), 0, 0, to,
                                   0, nullptr, nullptr));
  } else if (store.block.kind == Block::Kind::svm) {
    const auto* from = reinterpret_cast<const void*>(store.block.address + span.begin);
    const auto copy =
        store.usm ? REFCL_DRIVER_FUNCTION(beside.device->real, clEnqueueMemcpyINTEL) : calls.clEnqueueSVMMemcpy;
    check(copy(queue, CL_TRUE, to, from, size, 0, nullptr, nullptr));
  } else {
    check(calls.clEnqueueReadBuffer(queue, store.real, CL_TRUE, span.begin, size, to, 0, nullptr, nullptr));
  }
}

// Reading bytes that are mapped for writing is undefined, and might undo the host's changes. They are in the mapping.
void read_around_mappings(const Store& store, const Queue& queue, Span span, char* to) {
  std::multimap<std::uint64_t, const Store::Mapping*> by_start;
  for (const auto& mapping : store.mappings) {
    if (mapping->is_open && mapping->flags != CL_MAP_READ && mapping->operand.image.type == 0)
      by_start.emplace(mapping->operand.box.start, mapping.get());
  }
  std::uint64_t done = span.begin;
  for (const auto& [start, mapping] : by_start) {
    const Span mapped = {std::max(start, done), std::min(start + mapping->host.extent[0], span.end)};
    if (mapped.begin >= mapped.end) continue;
    read_span(store, queue, {done, mapped.begin}, to + (done - span.begin));
    std::memcpy(to + (mapped.begin - span.begin), mapping->host.start + (mapped.begin - start),
                mapped.end - mapped.begin);
    done = mapped.end;
  }
  read_span(store, queue, {done, span.end}, to + (done - span.begin));
}

Block block_of(Store& store, Span span) {
  static std::uint64_t stores_used = 0;
  if (store.block.storage == 0) store.block.storage = ++stores_used;
  Block block = store.block;
  block.offset = span.begin;
  block.size = span.end - span.begin;
  if (block.kind == Block::Kind::svm) block.address += span.begin;
  for (const auto& mapping : store.mappings) {
    if (mapping->is_open) block.mappings.push_back({mapping->operand.box, mapping->flags != CL_MAP_READ});
  }
  return block;
}

trace::Device describe(cl_device_id device) {
  const auto query = driver(device).clGetDeviceInfo;
  auto* const platform = value_from<cl_platform_id>(query, device, CL_DEVICE_PLATFORM);
  return {text_from(driver(device).clGetPlatformInfo, platform, CL_PLATFORM_NAME),
          text_from(query, device, CL_DEVICE_NAME), text_from(query, device, CL_DRIVER_VERSION),
          (value_from<cl_device_fp_config>(query, device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) != 0,
          value_from<cl_device_fp_config>(query, device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0};
}

// The driver has not yet judged the arguments, and will refuse the command if this finds anything.
bool is_sound(const Use& use, const trace::Command& command) {
  if (use.operand.kind != Operand::Kind::memory || command.is_launch()) return true;
  if (use.store) return trace::fits(use.operand.box, use.operand.offset + use.operand.size);
  return command.is_map() ||
         (use.host.start != nullptr && trace::end_of({0, use.host.extent, use.host.row_pitch, use.host.slice_pitch}));
}

}  // namespace

Use Use::of(const Ref<Memory>& memory) { return {memory->view, memory->store, memory}; }

Use Use::of_svm(Ref<Store> store, const void* pointer) {
  const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(pointer) - store->block.address;
  return {{.kind = Operand::Kind::memory, .size = store->block.size - offset, .offset = offset}, std::move(store)};
}

Use Use::of_host(const Region& region) {
  const auto [bytes, rows, slices] = region.extent;
  return {{.kind = Operand::Kind::memory, .size = bytes * rows * slices, .box = trace::make_box(0, region.extent)},
          nullptr,
          nullptr,
          region};
}

Use Use::of_value(const void* bytes, std::size_t size) {
  return {{.value = bytes != nullptr ? std::string(static_cast<const char*>(bytes), size) : ""}};
}

void Job::lay_out_blocks() {
  std::multimap<std::uint64_t, std::pair<Span, const Use*>> parts;  // by where they begin
  for (const std::vector<Use>* list : {&uses, &indirect}) {
    for (const Use& use : *list) {
      if (!use.store) continue;
      const Span span = span_of(use, command.is_launch());
      parts.emplace(span.begin, std::pair(span, &use));
    }
  }
  // Parts of one store that overlap become one block.
  std::map<const Store*, std::size_t> last_block;
  std::map<const Use*, std::size_t> block_by_use;
  for (const auto& [begin, part] : parts) {
    const auto& [span, use] = part;
    const auto [last, is_first] = last_block.try_emplace(use->store.get());
    Block* block = is_first ? nullptr : &command.blocks[last->second];
    if (block != nullptr && span.begin < block->offset + block->size) {
      block->size = std::max(block->size, span.end - block->offset);
    } else {
      last->second = command.blocks.size();
      command.blocks.push_back(block_of(*use->store, span));
      owners_.push_back(use);
    }
    block_by_use[use] = last->second;
  }

  for (const Use& use : uses) {
    Operand& operand = command.operands.emplace_back(use.operand);
    if (operand.kind != Operand::Kind::memory) continue;
    if (!use.store) {
      operand.block = command.blocks.size();
      command.blocks.push_back({.size = operand.size});
      owners_.push_back(&use);
      continue;
    }
    operand.block = block_by_use[&use];
    const Block& block = command.blocks[operand.block];
    if (!command.is_launch()) operand.box.start -= block.offset;
    if (command.is_launch() || operand.image.type != 0) {
      operand.offset -= block.offset;
    } else {
      std::tie(operand.offset, operand.size, operand.flags) = std::tuple(0, block.size, block.flags);
    }
  }
}

trace::Content Job::record(std::size_t index, trace::Writer& writer, const Queue& queue) const {
  const Block& block = command.blocks[index];
  const Use& owner = *owners_[index];
  if (owner.store && block.kind != Block::Kind::image) {
    return writer.store(block.size, [&](std::uint64_t offset, std::span<char> to) {
      read_around_mappings(*owner.store, queue, {block.offset + offset, block.offset + offset + to.size()}, to.data());
    });
  }
  std::string bytes(block.size, '\0');
  if (owner.store) {
    read_around_mappings(*owner.store, queue, {block.offset, block.offset + block.size}, bytes.data());
  } else {
    require(!overlap(owner.host, Region::linear(bytes.data(), bytes.size())), CL_INVALID_HOST_PTR,
            "the application has freed it; 'refcl check' says where");
    copy(owner.host, trace::region_of(owner.operand.box, bytes.data()));
  }
  return writer.store(bytes);
}

trace::Content Job::record_before(trace::Writer& writer, const Queue& queue, const std::vector<Reading>& latest) {
  if (queue.device->description.size == 0) queue.device->description = writer.store(describe(queue.device->real));
  command.device = queue.device->description;
  if (complete_description) complete_description(writer, *this);
  for (const Use& use : uses) {
    if (use.store && command.is_map()) use.store->is_out_of_reach = false;
    if (!command.obstacle.empty()) break;
    if (use.memory && !use.store) {
      command.obstacle = "it uses a pipe, or an image in a format that is not of the core specification";
    } else if (!is_sound(use, command)) {
      command.obstacle = "it reaches outside its memory, and the driver did not refuse it";
    }
  }
  try {
    if (command.obstacle.empty()) lay_out_blocks();
    for (std::size_t index = 0; index < owners_.size(); ++index) {
      const bool is_input = owners_[index]->store ? !command.is_unmap() : owners_[index] == &uses.front();
      if (!is_input || !command.moves_bytes()) continue;
      Block& block = command.blocks[index];
      const auto known = std::ranges::find_if(latest, [&](const Reading& reading) {
        return reading.storage == block.storage && reading.offset == block.offset && reading.content.size == block.size;
      });
      block.before = known != latest.end() ? known->content : record(index, writer, queue);
    }
  } catch (const Error& error) {
    command.obstacle = fmt::format("its memory could not be read: {}", error.what());
  }
  if (!command.obstacle.empty()) {
    // Blocks without data still say which storages may have been written.
    command.blocks.clear();
    command.operands.clear();
    owners_.clear();
    for (const Use& use : uses) {
      if (use.store) command.blocks.push_back(block_of(*use.store, {0, use.store->block.size}));
    }
  }
  return writer.store(command);
}

trace::Content Job::record_after(trace::Writer& writer, const Queue& queue, std::vector<Reading>& readings) const {
  trace::Results results = {std::vector<trace::Content>(command.blocks.size())};
  for (std::size_t index = 0; index < owners_.size() && command.moves_bytes(); ++index) {
    const bool is_output = owners_[index]->store ? !command.is_map() : owners_[index] == &uses.back();
    const Block& block = command.blocks[index];
    if (is_output) results.after[index] = record(index, writer, queue);
    if (is_output && owners_[index]->store && owners_[index]->store->is_out_of_reach)
      readings.push_back({block.storage, block.offset, results.after[index]});
    // If the application has freed or changed the source, nobody knows which bytes the driver found there.
    if (is_output || owners_[index]->store || block.before.size == 0) continue;
    if (const trace::Content now = record(index, writer, queue); now.position != block.before.position)
      results.after[index] = now;
  }
  return writer.store(results);
}

}  // namespace refcl::record
