// Kernels in the manner of linear algebra libraries, solvers and simulations.

// Each work-item keeps a block of 4 by 8 results in registers.
kernel void gemm_blocked(global float8* c, global const float4* a, global const float8* b, int n) {
  const int column = get_global_id(0);
  const int row = 4 * get_global_id(1);
  float8 sums[4] = {0};
  for (int k = 0; k < n; k += 4) {
    float8 right[4];
    for (int i = 0; i < 4; ++i) right[i] = b[(k + i) * (n / 8) + column];
    for (int i = 0; i < 4; ++i) {
      const float4 left = a[((row + i) * n + k) / 4];
      sums[i] = mad(left.x, right[0], sums[i]);
      sums[i] = mad(left.y, right[1], sums[i]);
      sums[i] = mad(left.z, right[2], sums[i]);
      sums[i] = mad(left.w, right[3], sums[i]);
    }
  }
  for (int i = 0; i < 4; ++i) c[(row + i) * (n / 8) + column] = sums[i];
}

// A work-item for each row, so neighbours are a whole row apart.
kernel void gemv(global float* y, global const float* a, global const float* x, int rows, int columns) {
  int row = get_global_id(0);
  if (row >= rows) return;
  y[row] = 0.0f;
  for (int column = 0; column < columns; column++) y[row] += a[row * columns + column] * x[column];
}

#define AT(x, y, z) ((x) + n * ((y) + n * (z)))

// One step of the heat equation, with a fixed boundary.
kernel void heat3d(global double* next, global const double* u, double rate, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  double value = u[AT(x, y, z)];
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1) {
    value += rate * (u[AT(x - 1, y, z)] + u[AT(x + 1, y, z)] + u[AT(x, y - 1, z)] + u[AT(x, y + 1, z)] +
                     u[AT(x, y, z - 1)] + u[AT(x, y, z + 1)] - 6 * value);
  }
  next[AT(x, y, z)] = value;
}

float2 complex_product(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// A radix-2 pass of Stockham's transform, which joins transforms of length `span`.
kernel void fft_pass(global float2* out, global const float2* in, int span) {
  int i = get_global_id(0);
  int k = i & (span - 1);
  float cosine;
  float sine = sincos(-M_PI_F * k / span, &cosine);
  float2 even = in[i];
  float2 odd = complex_product(in[i + get_global_size(0)], (float2)(cosine, sine));
  out[2 * i - k] = even + odd;
  out[2 * i - k + span] = even - odd;
}

// From -1 to 1.
float next_uniform(uint* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return (*state >> 8) * 0x1p-23f - 1.0f;
}

// Marsaglia's polar method.
float next_normal(uint* state) {
  float x, square;
  do {
    x = next_uniform(state);
    float y = next_uniform(state);
    square = x * x + y * y;
  } while (square >= 1.0f || square == 0.0f);
  return x * sqrt(-2.0f * log(square) / square);
}

// The mean payoff of a call option.
kernel void monte_carlo(global float* means, global const uint* seeds, float volatility, int paths) {
  uint state = seeds[get_global_id(0)];
  float sum = 0.0f;
  for (int path = 0; path < paths; ++path) sum += fmax(exp(volatility * next_normal(&state)) - 1.0f, 0.0f);
  means[get_global_id(0)] = sum / paths;
}

// A second-order recursive filter. Each channel is a work-group of one.
kernel void biquad(global float* out, global const float* in, constant float* taps, int length) {
  in += get_group_id(0) * length;
  out += get_group_id(0) * length;
  float first = 0.0f, second = 0.0f;
  for (int t = 0; t < length; ++t) {
    float x = in[t];
    float y = taps[0] * x + first;
    first = taps[1] * x - taps[3] * y + second;
    second = taps[2] * x - taps[4] * y;
    out[t] = y;
  }
}
