// Kernels that touch each element once, so that memory is the limit.

kernel void saxpy(global float* out, global const float* x, global const float* y, float a, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = a * x[i] + y[i];
}

kernel void triad(global float4* out, global const float4* a, global const float4* b, float scale) {
  size_t i = get_global_id(0);
  out[i] = a[i] + scale * b[i];
}

kernel void grayscale(global uchar* gray, global const uchar* rgb) {
  int i = get_global_id(0);
  gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
