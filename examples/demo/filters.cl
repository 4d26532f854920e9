// A neon filter: outlines are found, blurred into a glow, and laid over the dimmed picture.
// The arithmetic is in integers, so that the host can check every pixel exactly.
// The host defines TILE, the side of a work-group, and RADIUS, the reach of the glow.

#define APRON (TILE + 2 * RADIUS)

// The index of a pixel; beyond the border, that of the nearest one.
int pixel_index(int x, int y) {
  const int width = get_global_size(0);
  const int height = get_global_size(1);
  return clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1);
}

// Sobel's operator, on each colour.
kernel void outline(global const uchar4* in, global uchar4* out) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  int4 across = 0;
  int4 down = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const int4 pixel = convert_int4(in[pixel_index(x + dx, y + dy)]);
      across += pixel * dx * (2 - dy * dy);
      down += pixel * dy * (2 - dx * dx);
    }
  }
  out[pixel_index(x, y)] = convert_uchar4_sat((abs(across) + abs(down)) / 2);
}

// A tent blur. The group first copies its tile, with the border that it reaches into, to local memory.
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void blur(global const uchar4* in, global uchar4* out) {
  local uchar4 tile[APRON][APRON];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int left = get_group_id(0) * TILE;
  const int top = get_group_id(1) * TILE;
  for (int i = y * TILE + x; i < APRON * APRON; i += TILE * TILE) {
    tile[i / APRON][i % APRON] = in[pixel_index(left - RADIUS + i % APRON, top - RADIUS + i / APRON)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int4 sum = 0;
  int total = 0;
  for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
    for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
      const int weight = (RADIUS + 1 - abs(dx)) * (RADIUS + 1 - abs(dy));
      sum += weight * convert_int4(tile[y + RADIUS + dy][x + RADIUS + dx]);
      total += weight;
    }
  }
  out[pixel_index(left + x, top + y)] = convert_uchar4(sum / total);
}

kernel void dim(global const uchar4* in, global uchar4* out) {
  const int i = pixel_index(get_global_id(0), get_global_id(1));
  out[i] = in[i] / (uchar)3;
}

kernel void compose(global const uchar4* dimmed, global const uchar4* outlines, global const uchar4* glow,
                    global uchar4* out) {
  const int i = pixel_index(get_global_id(0), get_global_id(1));
  out[i] = (uchar4)(add_sat(dimmed[i], max(outlines[i], glow[i])).xyz, 255);
}
