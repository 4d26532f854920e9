// The arithmetic of boxes and images.
#pragma once

#include <optional>

#include "oracle/trace/model.hpp"
#include "runtime/storage/region.hpp"

namespace refcl::trace {

// Pitches of 0 stand for rows and slices without gaps, as in the API.
Box make_box(std::uint64_t start, const Sizes& extent, std::uint64_t row_pitch = 0, std::uint64_t slice_pitch = 0);

// One past its last byte. Nothing if it is empty, its rows overlap, or the sum overflows.
std::optional<std::uint64_t> end_of(const Box& box);

bool fits(const Box& box, std::uint64_t size);

Region region_of(const Box& box, const void* base);

// As the API takes it: the byte, the row and the slice that `offset` is in.
Sizes origin_of(std::uint64_t offset, const Box& box);

// The bytes of a channel, or of a packed pixel. Both are 0 for a format that the core specification lacks.
std::uint64_t channel_size(const Image& image);
std::uint64_t pixel_size(const Image& image);

bool is_normalized(const Image& image);
bool is_srgb(const Image& image);

// The bytes of some pixels, counted from the image's first.
Box box_of(const Image& image, const Sizes& origin, const Sizes& extent);

cl_image_desc description_of(const Image& image);

}  // namespace refcl::trace
