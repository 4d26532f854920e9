// A kernel object: one function of a program, with the values of its arguments.
#pragma once

#include <cstring>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/abi/launch.hpp"
#include "runtime/core/program/program.hpp"

namespace refcl {

// The bytes of abi::Launch::arguments. Each launch copies them, and aligned allocation is several times slower than
// the plain kind, so they are aligned within a larger block.
class ArgumentBlock {
 public:
  explicit ArgumentBlock(std::size_t size)
      : size_(size), block_(std::make_unique<std::byte[]>(size + abi::kAlignment)) {}
  ArgumentBlock(const ArgumentBlock& other) : ArgumentBlock(other.size_) { std::memcpy(start(), other.start(), size_); }
  ArgumentBlock& operator=(ArgumentBlock&& other) noexcept = default;

  const std::byte* data() const { return start(); }

  void store(const compiler::Argument& argument, const void* value) {
    if (argument.size != 0) std::memcpy(start() + argument.offset, value, argument.size);
  }

 private:
  std::byte* start() const { return align_up(block_.get(), abi::kAlignment); }

  std::size_t size_;
  std::unique_ptr<std::byte[]> block_;
};

// As the specification allows, setting an argument is not safe against other uses of the same kernel object.
class Kernel final : public Object {
 public:
  static constexpr Kind kKind = Kind::kernel;

  struct Unset {};
  struct InBlock {};  // a value, a sampler or a null pointer
  struct LocalBytes {
    std::size_t size;
  };
  // No reference: clSetKernelArg does not retain.
  struct MemoryHandle {
    const void* handle;
    std::uint64_t serial;
  };
  struct Pointer {
    enum class Into { svm, usm, buffer };  // as the call that set it says

    const void* address;
    Into into;
  };
  using Binding = std::variant<Unset, InBlock, LocalBytes, MemoryHandle, Pointer>;

  // What the kernel reaches other than through its arguments.
  struct IndirectAccess {
    std::vector<const void*> svm;
    std::vector<const void*> usm;
    std::vector<const void*> buffers;  // by their device addresses
    SvmKinds all_of;
  };

  // The kernel as one device has it.
  struct Instance {
    std::shared_ptr<LoadedModule> executable;
    std::size_t index = 0;

    const compiler::Kernel& info() const { return executable->kernels()[index]; }
  };

  // Throws CL_INVALID_KERNEL_NAME or CL_INVALID_KERNEL_DEFINITION.
  Kernel(const Program::Attachment& attachment, std::string_view name);
  Ref<Kernel> clone() const;

  Program& program() const { return attachment_.program(); }
  Context& context() const { return program().context(); }

  // The name and the arguments, which are the same on every device.
  const compiler::Kernel& info() const { return *info_; }
  // Throws CL_INVALID_ARG_INDEX.
  const compiler::Argument& argument(cl_uint index) const;
  // Throws CL_INVALID_PROGRAM_EXECUTABLE.
  const Instance& on(const Device& device) const;

  void bind(cl_uint index, Binding binding) { bindings_[index] = binding; }
  void bind_value(cl_uint index, const void* value);
  const std::vector<Binding>& bindings() const { return bindings_; }
  const ArgumentBlock& values() const { return values_; }

  IndirectAccess& indirect_access() { return indirect_access_; }
  const IndirectAccess& indirect_access() const { return indirect_access_; }

  // The schedule's number that picks a missing local size: a new one for each launch, until the application has been
  // told which size it will get. From then on it is fixed.
  std::optional<std::uint64_t> draw_for_local_size() const;
  std::optional<std::uint64_t> fix_draw_for_local_size() const;

  // As CL_KERNEL_LOCAL_MEM_SIZE; the largest size_t if the sum is beyond that.
  std::size_t local_memory_size(const Device& device) const;

 private:
  const Program::Attachment attachment_;
  const std::vector<Instance> instances_;  // by the program's devices
  const compiler::Kernel* const info_;
  std::vector<Binding> bindings_;
  ArgumentBlock values_;
  IndirectAccess indirect_access_;
};

}  // namespace refcl
