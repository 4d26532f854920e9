#define AT ((int2)(ID % 8, ID / 8))

constant sampler_t kNearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t kLinear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t kNormalized = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t kRepeat = CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

kernel void reads_that_suit(read_only image2d_t picture, read_only image2d_t labels, global float* out) {
  out[ID] = read_imagef(picture, AT).x + read_imagef(picture, kNearest, AT).x +
            read_imagef(picture, kLinear, (float2)1).x + read_imagef(picture, kNormalized, (float2)2).x +
            read_imageui(labels, kNearest, AT).x + read_imageui(labels, kNormalized, (float2)2).x;
}

kernel void reads_of_another_type(read_only image2d_t picture, read_only image2d_t labels, global float* out) {
  out[ID] = read_imagef(labels, AT).x;    // image-misuse: needs read_imageui
  out[ID] = read_imagei(labels, AT).x;    // image-misuse: needs read_imageui
  out[ID] = read_imageui(picture, AT).x;  // image-misuse: needs read_imagef
  out[ID] = read_imageh(picture, AT).x;   // image-misuse: needs read_imagef
}

kernel void writes(write_only image2d_t canvas, write_only image2d_t labels) {
  write_imagef(canvas, AT, 1);
  write_imageh(canvas, AT, 1);
  write_imageui(labels, AT, 1);
  write_imagei(canvas, AT, 1);  // image-misuse: needs write_imagef
  write_imagei(labels, AT, 1);  // image-misuse: needs write_imageui
}

kernel void samplers(read_only image2d_t picture, read_only image2d_t labels, global float* out) {
  out[ID] = read_imagef(picture, kLinear, AT).x;         // image-misuse: integer coordinates need
  out[ID] = read_imagef(picture, kNormalized, AT).x;     // image-misuse: integer coordinates need
  out[ID] = read_imageui(labels, kLinear, (float2)1).x;  // image-misuse: an image of integers needs
  out[ID] = read_imagef(picture, kRepeat, (float2)1).x;  // image-misuse: CLK_NORMALIZED_COORDS_TRUE
}

kernel void in_place(read_only image2d_t picture, write_only image2d_t same) {  // image-misuse: argument 1 'same'
  write_imagef(same, AT, 2 * read_imagef(picture, AT));
}

kernel void read_twice(read_only image2d_t picture, read_only image2d_t same, global float* out) {
  out[ID] = read_imagef(picture, AT).x + read_imagef(same, AT).x;
}

kernel void read_and_written(read_write image2d_t picture) { write_imagef(picture, AT, 2 * read_imagef(picture, AT)); }

kernel void buffer_and_its_image(global int* zeros, image1d_buffer_t view) {  // image-misuse: shares bytes
  zeros[ID] = read_imagei(view, ID).x + 1;
}

kernel void other_half_of_the_buffer(global int* zeros, image1d_buffer_t view) {
  if (ID < 32) zeros[ID] = read_imagei(view, 32 + ID).x + 1;
}

kernel void own_write_read_back(read_write image2d_t canvas, global float* out) {
  write_imagef(canvas, AT, 1);
  atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
  write_imagef(canvas, AT, 2 * read_imagef(canvas, AT));
  out[ID] = read_imagef(canvas, AT).x;  // image-misuse: CLK_IMAGE_MEM_FENCE
}
