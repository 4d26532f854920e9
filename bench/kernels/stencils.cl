// Kernels that read a point's neighbours, with clamped edges, from buffers and from images.

kernel void jacobi(global float* out, global const float* in, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float west = in[y * n + max(x - 1, 0)];
  float east = in[y * n + min(x + 1, n - 1)];
  float north = in[max(y - 1, 0) * n + x];
  float south = in[min(y + 1, n - 1) * n + x];
  out[y * n + x] = 0.25f * (west + east + north + south);
}

kernel void convolve(global float* out, global const float* in, constant float* weights, int radius, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float sum = 0.0f;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      sum += weights[tap++] * in[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
    }
  }
  out[y * n + x] = sum;
}

// Keeps the neighbourhood in a private array.
kernel void median(global uchar* out, global const uchar* in, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  uchar window[9];
  for (int i = 0; i < 9; i++) window[i] = in[clamp(y + i / 3 - 1, 0, n - 1) * n + clamp(x + i % 3 - 1, 0, n - 1)];
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      uchar smaller = min(window[i], window[j]);
      window[j] = max(window[i], window[j]);
      window[i] = smaller;
    }
  }
  out[y * n + x] = window[4];
}

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void image_blur(write_only image2d_t out, read_only image2d_t in) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0.0f;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) sum += read_imagef(in, nearest, at + (int2)(dx, dy));
  }
  write_imagef(out, at, sum / 9.0f);
}

kernel void image_rotate(write_only image2d_t out, read_only image2d_t in, float cosine, float sine) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 centre = 0.5f * convert_float2(get_image_dim(in));
  float2 d = convert_float2(at) + 0.5f - centre;
  float2 from = centre + (float2)(cosine * d.x - sine * d.y, sine * d.x + cosine * d.y);
  write_imagef(out, at, read_imagef(in, bilinear, from));
}
