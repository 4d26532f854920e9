#include "support/pixel_format.hpp"

namespace refcl {
namespace {

unsigned channels_in(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_A:
    case CL_DEPTH:
    case CL_INTENSITY:
    case CL_LUMINANCE: return 1;
    case CL_RG:
    case CL_RA: return 2;
    case CL_RGB:
    case CL_sRGB: return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_sRGBA:
    case CL_sBGRA:
    case CL_sRGBx: return 4;
    default: return 0;
  }
}

}  // namespace

bool is_packed(cl_channel_type type) {
  return type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010 ||
         type == CL_UNORM_INT_101010_2;
}

unsigned channel_size(cl_channel_type type) {
  switch (type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8: return 1;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT: return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT: return 4;
    default: return 0;
  }
}

unsigned pixel_size(const cl_image_format& format) {
  const cl_channel_type type = format.image_channel_data_type;
  return channel_size(type) * (is_packed(type) ? 1 : channels_in(format.image_channel_order));
}

cl_channel_order without_srgb(cl_channel_order order) {
  switch (order) {
    case CL_sRGB: return CL_RGB;
    case CL_sRGBx: return CL_RGBx;
    case CL_sRGBA: return CL_RGBA;
    case CL_sBGRA: return CL_BGRA;
    default: return order;
  }
}

}  // namespace refcl
