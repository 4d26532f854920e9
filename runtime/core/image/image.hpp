// An image: a memory object with a format and a geometry.
#pragma once

#include "compiler/abi/image.h"
#include "runtime/core/image/geometry.hpp"
#include "runtime/core/memory/memory.hpp"

namespace refcl {

class Image final : public Memory {
 public:
  // The image has the pitches of the host's memory, even where it has a copy, because queries must report them.
  Image(const Ref<Context>& context, cl_mem_flags flags, const cl_image_format& format, const ImageGeometry& geometry,
        void* host_pointer, MemoryProperties properties);

  // A view of a buffer or of another image.
  Image(const Ref<Memory>& parent, cl_mem_flags flags, const cl_image_format& format, const ImageGeometry& geometry,
        MemoryProperties properties);

  const cl_image_format& format() const { return format_; }
  const ImageGeometry& geometry() const { return geometry_; }

  cl_mem_object_type type() const override { return geometry_.type.name; }
  void require_usable_on(const Device& device) const override;
  const void* kernel_argument() const override { return &for_kernels_; }

  // Refuses a parameter of another type, or with an access that the image's flags forbid.
  void require_suits(const compiler::Argument& parameter) const;

 private:
  refcl_image describe() const;

  const cl_image_format format_;
  const ImageGeometry geometry_;
  const refcl_image for_kernels_ = describe();
};

}  // namespace refcl
