// Dense matrices, square and stored row by row, and sparse ones.

#define TILE 16

kernel void matmul_naive(global float* c, global const float* a, global const float* b, int n) {
  int col = get_global_id(0);
  int row = get_global_id(1);
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

kernel void matmul_tiled(global float* c, global const float* a, global const float* b, int n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  int x = get_local_id(0);
  int y = get_local_id(1);
  int col = get_global_id(0);
  int row = get_global_id(1);
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}

kernel void transpose(global float* out, global const float* in, int n) {
  local float tile[TILE][TILE + 1];
  int x = get_local_id(0);
  int y = get_local_id(1);
  int left = get_group_id(0) * TILE;
  int top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * n + top + x] = tile[x][y];
}

// Compressed sparse rows times a vector.
kernel void spmv(global float* y, global const int* row_start, global const int* columns, global const float* values,
                 global const float* x) {
  int row = get_global_id(0);
  float sum = 0.0f;
  for (int j = row_start[row]; j < row_start[row + 1]; j++) sum += values[j] * x[columns[j]];
  y[row] = sum;
}

kernel void gather(global float* out, global const float* table, global const uint* indices) {
  size_t i = get_global_id(0);
  out[i] = table[indices[i]];
}
