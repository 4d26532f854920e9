// Turns the image functions into accesses like any other.
#include <cstring>

#include "runtime/check/kernel/group_checker.hpp"
#include "runtime/check/kernel/pixels.hpp"

namespace refcl::check::kernel {
namespace {

using abi::check::kWritten;

constexpr unsigned kComponents = 4;

// The bytes of a pixel that a component is in.
std::span<std::uint8_t> bytes_of(std::uint8_t* pixel, const refcl_pixel_layout& layout, unsigned component) {
  const unsigned first = layout.shift[component] / 8;
  const unsigned last = (layout.shift[component] + std::popcount(layout.mask[component]) - 1) / 8;
  return {pixel + first, pixel + last + 1};
}

}  // namespace

// kNowhere for an image variable that was never set.
abi::check::ObjectId GroupChecker::id_of(const refcl_image* image) const {
  for (const Object& object : objects_) {
    const Subject& subject = *watched_[object.id].subject;
    if (subject.kind == Subject::Kind::image && subject.image().kernel_argument() == image) return object.id;
  }
  return abi::check::kNowhere;
}

std::uint32_t GroupChecker::read_pixel(Item item, SiteId site, const refcl_image* image, std::uint32_t sampler,
                                       double x, double y, double z) noexcept {
  const ObjectId id = id_of(image);
  if (id == abi::check::kNowhere) return 0;
  const Subject& subject = *watched_[id].subject;
  const Pixels pixels(subject.image().geometry(), sampler, {x, y, z});
  if (pixels.is_undefined()) {
    if (launch_.kinds.has(FindingKind::out_of_bounds)) {
      add({.fault = Fault::outside_image, .side = side(item, site), .subject = &subject, .coordinates = {x, y, z}});
    }
    return 0;
  }

  std::uint32_t result = 0;
  for (const std::size_t offset : pixels.offsets()) {
    std::uint8_t* states = read(item, site, id, offset, image->layout.size);
    if (states == nullptr ||
        std::all_of(states, states + image->layout.size, [](auto state) { return state == kWritten; }))
      continue;
    for (unsigned component = 0; component < kComponents; ++component) {
      if (image->layout.mask[component] == 0) continue;
      for (const std::uint8_t state : bytes_of(states, image->layout, component))
        result |= static_cast<std::uint32_t>(kWritten ^ state) << 8 * component;
    }
  }
  return result;
}

// Without pitches, the whole column is this one pixel.
const refcl_image* GroupChecker::stage_pixel(const refcl_image* image, std::int32_t x) noexcept {
  staged_image_ = *image;
  staged_image_.row_pitch = 0;
  staged_image_.slice_pitch = 0;
  staged_image_.pixels = reinterpret_cast<unsigned char*>(reinterpret_cast<std::uintptr_t>(staged_pixel_.data()) -
                                                          static_cast<std::uint64_t>(x) * image->layout.size);
  return &staged_image_;
}

void GroupChecker::write_pixel(Item item, SiteId site, const refcl_image* image, std::uint32_t states, double x,
                               double y, double z) noexcept {
  const ObjectId id = id_of(image);
  if (id == abi::check::kNowhere) return;
  const Subject& subject = *watched_[id].subject;
  const Pixels pixels(subject.image().geometry(), abi::check::kNoSampler | abi::check::kIntegerCoordinates, {x, y, z});
  if (pixels.is_undefined()) {
    if (launch_.kinds.has(FindingKind::out_of_bounds)) {
      add({.fault = Fault::outside_image, .side = side(item, site), .subject = &subject, .coordinates = {x, y, z}});
    }
    return;
  }

  const refcl_pixel_layout& layout = image->layout;
  std::array<std::uint8_t, sizeof(staged_pixel_)> pixel_states;
  pixel_states.fill(kWritten);
  for (unsigned component = 0; states != 0 && component < kComponents; ++component) {
    const std::uint8_t state = (states >> 8 * component) ^ kWritten;
    if (layout.write_mask[component] != 0 && state != kWritten)
      std::ranges::fill(bytes_of(pixel_states.data(), layout, component), state);
  }
  const std::size_t offset = pixels.offsets().front();
  copy_states(item, site, id, offset, write(item, site, id, offset, layout.size, staged_pixel_.data()),
              pixel_states.data(), layout.size);
  std::memcpy(image->pixels + offset, staged_pixel_.data(), layout.size);
}

}  // namespace refcl::check::kernel
