// Pictures on the host: where the demo's input comes from, and where its result goes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace demo {

constexpr int kWidth = 960;
constexpr int kHeight = 640;

using Pixel = std::array<std::uint8_t, 4>;  // red, green, blue, alpha
using Picture = std::vector<Pixel>;         // kWidth by kHeight, row by row

// Stands in for a camera or a decoder: fills the picture with a Julia set.
void paint(Picture& picture);

void write_png(const Picture& picture, const std::string& path);

}  // namespace demo
