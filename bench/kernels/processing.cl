// Kernels in the manner of programs that work on pictures, text, graphs and learned models.

typedef struct {
  float x, y, z;
} Point;

typedef struct {
  Point centre;
  int members;
} Cluster;

typedef struct {
  int cluster;
  float distance;
} Assignment;

float squared_distance(Point a, Point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

kernel void kmeans(global Assignment* out, global const Point* points, global const Cluster* clusters, int k, uint n) {
  uint i = get_global_id(0);
  if (i >= n) return;
  Assignment best = {-1, FLT_MAX};
  for (int c = 0; c < k; c++) {
    if (clusters[c].members == 0) continue;
    float distance = squared_distance(points[i], clusters[c].centre);
    if (distance < best.distance) {
      best.cluster = c;
      best.distance = distance;
    }
  }
  out[i] = best;
}

kernel void sobel(global uchar4* out, global const uchar4* in, uint width, uint height) {
  uint x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || x >= width - 1 || y < 1 || y >= height - 1) return;
  int i = x + y * width;
  float4 p[3][3];
  for (int dy = 0; dy < 3; dy++) {
    for (int dx = 0; dx < 3; dx++) p[dy][dx] = convert_float4(in[i + (dy - 1) * (int)width + dx - 1]);
  }
  float4 across = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
  float4 down = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
  out[i] = convert_uchar4_sat(hypot(across, down) + 0.5f);
}

#define RIGHT(x, n) rotate((x), 32u - (n))

// Of messages that fill 32 bytes. `constants` has the 8 initial words, and then the 64 of the rounds.
kernel void sha256(global uint* digests, global const uint* messages, constant uint* constants) {
  size_t id = get_global_id(0);
  uint w[64];
  for (int t = 0; t < 8; t++) w[t] = as_uint(as_uchar4(messages[8 * id + t]).wzyx);
  for (int t = 8; t < 16; t++) w[t] = 0;
  w[8] = 0x80000000;
  w[15] = 256;
  for (int t = 16; t < 64; t++) {
    uint near = w[t - 2], far = w[t - 15];
    w[t] = w[t - 16] + (RIGHT(far, 7) ^ RIGHT(far, 18) ^ far >> 3) + w[t - 7] +
           (RIGHT(near, 17) ^ RIGHT(near, 19) ^ near >> 10);
  }

  uint s[8];
  for (int i = 0; i < 8; i++) s[i] = constants[i];
  for (int t = 0; t < 64; t++) {
    uint first = s[7] + (RIGHT(s[4], 6) ^ RIGHT(s[4], 11) ^ RIGHT(s[4], 25)) + bitselect(s[6], s[5], s[4]) +
                 constants[8 + t] + w[t];
    uint second = (RIGHT(s[0], 2) ^ RIGHT(s[0], 13) ^ RIGHT(s[0], 22)) + bitselect(s[0], s[1], s[0] ^ s[2]);
    for (int i = 7; i > 0; i--) s[i] = s[i - 1];
    s[4] += first;
    s[0] = first + second;
  }
  for (int i = 0; i < 8; i++) digests[8 * id + i] = s[i] + constants[i];
}

float over_group(float value, bool maximum, local float* scratch) {
  int lid = get_local_id(0);
  scratch[lid] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    if (lid < half_size) {
      float other = scratch[lid + half_size];
      scratch[lid] = maximum ? fmax(scratch[lid], other) : scratch[lid] + other;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  value = scratch[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

// A work-group for each row.
kernel void softmax(global float* out, global const float* in, local float* scratch, int length) {
  in += get_group_id(0) * length;
  out += get_group_id(0) * length;
  float largest = -INFINITY, sum = 0.0f;
  for (int i = get_local_id(0); i < length; i += get_local_size(0)) largest = fmax(largest, in[i]);
  largest = over_group(largest, true, scratch);
  for (int i = get_local_id(0); i < length; i += get_local_size(0)) {
    out[i] = exp(in[i] - largest);
    sum += out[i];
  }
  sum = over_group(sum, false, scratch);
  for (int i = get_local_id(0); i < length; i += get_local_size(0)) out[i] /= sum;
}

#ifdef __opencl_c_subgroups
// A work-group for each row, with sub-groups of any size.
kernel void rms_norm(global float* out, global const float* in, global const half* weights, local float* sums,
                     int length) {
  in += get_group_id(0) * length;
  out += get_group_id(0) * length;
  float sum = 0.0f;
  for (int i = get_local_id(0); i < length; i += get_local_size(0)) sum += in[i] * in[i];
  sum = sub_group_reduce_add(sum);
  if (get_sub_group_local_id() == 0) sums[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0.0f;
  for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size()) sum += sums[i];
  float scale = rsqrt(sub_group_reduce_add(sum) / length + 1e-6f);
  for (int i = get_local_id(0); i < length; i += get_local_size(0)) out[i] = in[i] * scale * vload_half(i, weights);
}
#endif

// Marks where the pattern starts, whatever the case of the text.
kernel void string_search(global uchar* found, global const char* text, constant char* pattern, uint length, uint n) {
  uint start = get_global_id(0);
  if (start + length > n) return;
  uint matched = 0;
  while (matched < length) {
    char c = text[start + matched];
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    if (c != pattern[matched]) break;
    ++matched;
  }
  found[start] = matched == length;
}

kernel void forget_edges(global uint2* vertices) { vertices[get_global_id(0)] = (uint2)(0, UINT_MAX); }

// Each vertex gets the number of edges into it, and the lowest vertex that one comes from.
kernel void scatter_edges(global uint* vertices, global const uint2* edges) {
  uint2 edge = edges[get_global_id(0)];
  atomic_inc(&vertices[2 * edge.y]);
  atomic_min(&vertices[2 * edge.y + 1], edge.x);
}
