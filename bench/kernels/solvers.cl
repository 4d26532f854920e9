// Kernels as textbooks write them: sums stay in global memory, and the host makes a launch for each step.

kernel void product_in_place(global float* c, global const float* a, global const float* b, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  if (row >= n || column >= n) return;
  c[row * n + column] = 0.0f;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

// The products of all pairs of rows, so neighbouring work-items read a whole row apart.
kernel void gram_matrix(global float* c, global const float* a, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  if (row >= n || column >= n) return;
  c[row * n + column] = 0.0f;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * a[column * n + k];
}

typedef struct {
  float x, y, z, weight;
} Particle;

#define IN_A_CELL 48

// A work-group for each cell of particles, which pull at each other.
kernel void cell_forces(global Particle* forces, global const Particle* particles) {
  local Particle cell[IN_A_CELL];
  int own = get_local_id(0), place = get_group_id(0) * IN_A_CELL + own;
  if (own < IN_A_CELL) cell[own] = particles[place];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own >= IN_A_CELL) return;
  forces[place] = (Particle){0};
  for (int other = 0; other < IN_A_CELL; ++other) {
    float x = cell[other].x - cell[own].x, y = cell[other].y - cell[own].y, z = cell[other].z - cell[own].z;
    float pull = cell[other].weight / (x * x + y * y + z * z + 0.5f);
    forces[place].x += pull * x;
    forces[place].y += pull * y;
    forces[place].z += pull * z;
    forces[place].weight += pull;
  }
}

kernel void copy(global float* out, global const float* in) { out[get_global_id(0)] = in[get_global_id(0)]; }

// Takes the pivot's row from those below it, right of its column. The first dimension goes down the rows.
kernel void eliminate(global float* a, int n, int pivot) {
  int row = pivot + 1 + get_global_id(0), column = pivot + 1 + get_global_id(1);
  if (row < n && column < n) a[row * n + column] -= a[row * n + pivot] * a[pivot * n + column];
}

#define SIDE 16

// Each work-group of SIDE work-items factors one block into lower and upper triangles.
kernel void factor_blocks(global float* out, global const float* in) {
  local float block[SIDE][SIDE];
  int own = get_local_id(0), first = get_group_id(0) * SIDE * SIDE;
  for (int row = 0; row < SIDE; ++row) block[row][own] = in[first + row * SIDE + own];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 0; step < SIDE - 1; ++step) {
    if (own > step) {
      for (int k = 0; k < step; ++k) block[own][step] -= block[own][k] * block[k][step];
      block[own][step] /= block[step][step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own > step) {
      for (int k = 0; k <= step; ++k) block[step + 1][own] -= block[step + 1][k] * block[k][own];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int row = 0; row < SIDE; ++row) out[first + row * SIDE + own] = block[row][own];
}

// The border keeps its values.
kernel void smooth(global float* out, global const float* in, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  float sides = in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x];
  float corners = in[(y - 1) * n + x - 1] + in[(y - 1) * n + x + 1] + in[(y + 1) * n + x - 1] + in[(y + 1) * n + x + 1];
  out[y * n + x] = 0.25f * in[y * n + x] + 0.125f * sides + 0.0625f * corners;
}

// Each work-item solves along one row, so neighbours are a whole row apart.
kernel void sweep_rows(global float* out, global const float* in, int n) {
  int row = get_global_id(0);
  out[row * n] = in[row * n];
  for (int i = 1; i < n; ++i) out[row * n + i] = in[row * n + i] - 0.5f * out[row * n + i - 1];
}

// A fixed grid takes any number of rows, and its indices are unsigned.
kernel void row_products(global float* out, global const float* a, global const float* x, uint n) {
  for (uint row = get_global_id(0); row < n; row += get_global_size(0)) {
    float sum = 0;
    for (uint k = 0; k < n; ++k) sum += a[row * n + k] * x[k];
    out[row] = sum;
  }
}

// One dimension of ids covers a grid, whose edges repeat.
kernel void diffuse(global float* out, global const float* in, int n) {
  int here = get_global_id(0), x = here % n, y = here / n;
  int left = x == 0 ? here : here - 1, right = x == n - 1 ? here : here + 1;
  int above = y == 0 ? here : here - n, below = y == n - 1 ? here : here + n;
  out[here] = 0.5f * in[here] + 0.125f * (in[left] + in[right] + in[above] + in[below]);
}

// The rows and columns of a picture come from one id, and its neighbours from a table.
kernel void neighbours(global float* out, global const float* in, global const int* before, int n) {
  int x = get_global_id(0) % n, y = get_global_id(0) / n;
  out[y * n + x] = in[y * n + x] - 0.5f * (in[y * n + before[x]] + in[before[y] * n + x]);
}

#define FIELDS 20

// Each cell is a structure, of which a few fields are read.
kernel void sum_fields(global float* out, global const float* cells) {
  global const float* cell = cells + FIELDS * get_global_id(0);
  out[get_global_id(0)] = cell[0] + cell[6] + cell[12] + cell[18];
}

// Most values fall into a few of the bins, which all work-groups share.
kernel void tally(global uint* bins, global const float* values) {
  float value = values[get_global_id(0)];
  atomic_inc(bins + (int)(8.0f * value * value));
}

kernel void clear(global uint* out) { out[get_global_id(0)] = 0; }
