// Squares some numbers on the first OpenCL device, and exits with 0 if they are right.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 1000 };

static const char* source = "kernel void square(global int* v) { v[get_global_id(0)] *= v[get_global_id(0)]; }";

static void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with %d\n", step, code);
  exit(1);
}

int main(void) {
  int values[kCount];
  for (int i = 0; i < kCount; ++i) values[i] = i;

  cl_int code = CL_SUCCESS;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "creating the context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
  check(code, "creating the queue");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
  check(code, "creating the buffer");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
  check(code, "creating the program");
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "the build");
  cl_kernel kernel = clCreateKernel(program, "square", &code);
  check(code, "creating the kernel");

  const size_t count = kCount;
  check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "setting the argument");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "the launch");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL), "the read");

  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  int wrong = 0;
  for (int i = 0; i < kCount; ++i) wrong += values[i] != i * i;
  printf("%d of %d squares are wrong\n", wrong, kCount);
  return wrong != 0;
}
