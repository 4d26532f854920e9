// Computes the first 250 even numbers. The kernel has a bug, which docs/guides/first-bug.md finds and fixes.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 250, kGroupSize = 64 };

static const char* source =
    "kernel void evens(global int* values, int count) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i <= count) values[i] = 2 * i;\n"
    "}\n";

static void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with %d\n", step, code);
  exit(1);
}

int main(void) {
  cl_int code = CL_SUCCESS;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "creating the context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
  check(code, "creating the queue");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
  check(code, "creating the program");
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "the build");
  cl_kernel kernel = clCreateKernel(program, "evens", &code);
  check(code, "creating the kernel");

  int values[kCount];
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof values, NULL, &code);
  check(code, "creating the buffer");
  const cl_int count = kCount;
  check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "setting the buffer");
  check(clSetKernelArg(kernel, 1, sizeof count, &count), "setting the count");

  // The global size must be a multiple of the work-group size, so it is rounded up.
  const size_t local_size = kGroupSize;
  const size_t global_size = (kCount + local_size - 1) / local_size * local_size;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, &local_size, 0, NULL, NULL), "the launch");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL), "the read");

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  int wrong = 0;
  for (int i = 0; i < kCount; ++i) wrong += values[i] != 2 * i;
  printf("%d of %d values are wrong\n", wrong, kCount);
  return wrong != 0;
}
