// Kernels whose work-items take different branches and loop different numbers of times.

kernel void mandelbrot(global int* counts, int n, int limit) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float cr = 3.0f * x / n - 2.0f;
  float ci = 3.0f * y / n - 1.5f;
  float zr = 0.0f;
  float zi = 0.0f;
  int count = 0;
  while (count < limit && zr * zr + zi * zi <= 4.0f) {
    float next = zr * zr - zi * zi + cr;
    zi = 2.0f * zr * zi + ci;
    zr = next;
    count++;
  }
  counts[y * n + x] = count;
}

kernel void collatz(global uint* steps) {
  ulong value = get_global_id(0) + 1;
  uint count = 0;
  for (; value != 1; count++) {
    if (value & 1) {
      value = 3 * value + 1;
    } else {
      value >>= 1;
    }
  }
  steps[get_global_id(0)] = count;
}

kernel void binary_search(global int* positions, global const uint* keys, global const uint* sorted, int n) {
  uint key = keys[get_global_id(0)];
  int low = 0;
  int high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  positions[get_global_id(0)] = low;
}

// The distance along each ray to the nearest sphere, or zero. A sphere's w is its radius.
kernel void ray_cast(global float* depths, constant float4* spheres, int count, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float3 ray = normalize((float3)((float)x / n - 0.5f, (float)y / n - 0.5f, 1.0f));
  float nearest = INFINITY;
  for (int i = 0; i < count; i++) {
    float3 centre = spheres[i].xyz;
    float along = dot(ray, centre);
    float discriminant = along * along - dot(centre, centre) + spheres[i].w * spheres[i].w;
    if (discriminant < 0.0f) continue;
    float hit = along - sqrt(discriminant);
    if (hit < nearest) nearest = hit;
  }
  depths[y * n + x] = isinf(nearest) ? 0.0f : nearest;
}
