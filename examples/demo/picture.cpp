#include "examples/demo/picture.hpp"

#include <png.h>

#include <cmath>
#include <complex>
#include <stdexcept>

namespace demo {
namespace {

constexpr int kMaxSteps = 64;

int steps_to_escape(std::complex<double> z) {
  int steps = 0;
  for (; steps < kMaxSteps && std::norm(z) < 4; ++steps) z = z * z + std::complex(-0.123, 0.745);
  return steps;
}

Pixel colour(int steps) {
  const auto wave = [&](double phase) { return static_cast<std::uint8_t>(128 + 127 * std::sin(0.7 * steps + phase)); };
  return steps == kMaxSteps ? Pixel{10, 10, 60, 255} : Pixel{wave(4), wave(2), wave(0), 255};
}

}  // namespace

void paint(Picture& picture) {
  constexpr double kPixelSize = 2.4 / kHeight;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      picture[y * kWidth + x] = colour(steps_to_escape(kPixelSize * std::complex(x - kWidth / 2.0, y - kHeight / 2.0)));
    }
  }
}

void write_png(const Picture& picture, const std::string& path) {
  png_image image{.version = PNG_IMAGE_VERSION, .width = kWidth, .height = kHeight, .format = PNG_FORMAT_RGBA};
  if (png_image_write_to_file(&image, path.c_str(), 0, picture.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + image.message);
  }
}

}  // namespace demo
