// Kernels that arithmetic limits: geometry, transcendentals and hashing.

// A body's w is its mass.
kernel void nbody(global float4* accelerations, global const float4* bodies, int n) {
  float4 self = bodies[get_global_id(0)];
  float4 sum = 0.0f;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float4 d = (float4)(other.xyz - self.xyz, 0.0f);
    float inverse = rsqrt(dot(d, d) + 0.01f);
    sum += other.w * inverse * inverse * inverse * d;
  }
  accelerations[get_global_id(0)] = sum;
}

// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
float normal_cdf(float x) {
  float t = 1.0f / (1.0f + 0.2316419f * fabs(x));
  float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
  float tail = 0.39894228f * exp(-0.5f * x * x) * series;
  return x > 0.0f ? 1.0f - tail : tail;
}

kernel void black_scholes(global float* calls, global const float* prices, global const float* strikes,
                          global const float* years, float rate, float volatility) {
  size_t i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float d = (log(prices[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  calls[i] = prices[i] * normal_cdf(d) - strikes[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
}

kernel void box_muller(global float2* normals, global const float2* uniforms) {
  size_t i = get_global_id(0);
  float radius = sqrt(-2.0f * log(uniforms[i].x));
  float angle = 2.0f * M_PI_F * uniforms[i].y;
  normals[i] = (float2)(radius * cos(angle), radius * sin(angle));
}

kernel void tone_map(global float* out, global const float* in, float gamma) {
  size_t i = get_global_id(0);
  out[i] = pow(tanh(in[i]), 1.0f / gamma);
}

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// The angle between two points of a sphere.
kernel void haversine(global double* angles, global const double* latitudes, global const double* longitudes,
                      double latitude, double longitude) {
  size_t i = get_global_id(0);
  double north = sin(0.5 * (latitudes[i] - latitude));
  double east = sin(0.5 * (longitudes[i] - longitude));
  angles[i] = 2.0 * asin(sqrt(north * north + cos(latitudes[i]) * cos(latitude) * east * east));
}

kernel void softplus(global double* out, global const double* in) {
  size_t i = get_global_id(0);
  out[i] = log(1.0 + exp(in[i]));
}

kernel void hash32(global uint* out, int rounds) {
  uint h = get_global_id(0);
  for (int round = 0; round < rounds; round++) {
    h = rotate(h * 0xcc9e2d51u, 15u) + round;
    h ^= h >> 13;
  }
  out[get_global_id(0)] = h;
}

kernel void hash64(global ulong* out, int rounds) {
  ulong h = get_global_id(0);
  for (int round = 0; round < rounds; round++) h = (h ^ (h >> 30)) * 0xbf58476d1ce4e5b9ul + round;
  out[get_global_id(0)] = h;
}

// Lehmer's generator, as simulations write it.
kernel void lehmer(global long* out, int rounds) {
  long state = get_global_id(0) + 1;
  for (int round = 0; round < rounds; round++) state = state * 48271 % 2147483647;
  out[get_global_id(0)] = state;
}
