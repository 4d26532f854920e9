#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char* Bytes;

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_int code;
const char* own_path;
int failures;

#define CHECK(call) check((call), #call)
void check(cl_int result, const char* call) {
  if (result == CL_SUCCESS) return;
  fprintf(stderr, "error %d from %s\n", (int)result, call);
  exit(2);
}

/* Takes the first device of the first platform whose name holds the program's argument, if it has one. */
void start(int argc, char** argv) {
  cl_platform_id platforms[32];
  cl_uint count = 0;
  char name[1024] = "", version[1024] = "";
  own_path = argv[0];
  CHECK(clGetPlatformIDs(32, platforms, &count));
  for (cl_uint i = 0; i < count && i < 32 && device == NULL; ++i) {
    CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (argc > 1 && strstr(name, argv[1]) == NULL) continue;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) device = NULL;
  }
  if (device == NULL) check(CL_DEVICE_NOT_FOUND, "the search for a platform with that name and a device");
  CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
  CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
  printf("%s, driver %s\n", name, version);
  fflush(stdout);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "clCreateContext");
  queue = clCreateCommandQueue(context, device, 0, &code);
  check(code, "clCreateCommandQueue");
}

Bytes zeros(size_t size) {
  Bytes bytes = (Bytes)calloc(size, 1);
  if (bytes == NULL) check(CL_OUT_OF_HOST_MEMORY, "calloc");
  return bytes;
}

Bytes copy_of(const void* data, size_t size) { return (Bytes)memcpy(zeros(size), data, size); }

/* From beside this source, beside the program, or the working folder. */
Bytes load(const char* name, size_t size) {
  const char* neighbours[] = {__FILE__, own_path, ""};
  Bytes bytes = zeros(size);
  for (int i = 0; i < 3; ++i) {
    const char* slash = strrchr(neighbours[i], '/');
    char path[8192];
    snprintf(path, sizeof path, "%.*s%s", slash != NULL ? (int)(slash + 1 - neighbours[i]) : 0, neighbours[i], name);
    FILE* file = fopen(path, "rb");
    if (file == NULL) continue;
    const size_t got = fread(bytes, 1, size, file);
    fclose(file);
    if (got == size) return bytes;
  }
  fprintf(stderr, "cannot read %s; run this program in the folder that has it\n", name);
  exit(2);
}

void check_build(cl_int result, cl_program program) {
  static char log[1 << 20];
  if (result == CL_SUCCESS) return;
  if (program != NULL) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  fprintf(stderr, "%s\n", log);
  check(result, "building the program");
}

/* Moves each pointer into one of `count` allocations to the same place in its counterpart. A pointer just past an
   allocation is moved too, unless it is the start of another. */
void relocate(Bytes bytes, size_t size, int count, const cl_ulong* from, const cl_ulong* length, const cl_ulong* to) {
  for (size_t at = 0; at + 8 <= size; at += 8) {
    cl_ulong word, shift = 0;
    memcpy(&word, bytes + at, 8);
    for (int i = 0; i < count; ++i) {
      if (word - from[i] <= length[i]) shift = to[i] - from[i];
      if (word - from[i] < length[i]) break;
    }
    word += shift;
    memcpy(bytes + at, &word, 8);
  }
}

/* `kind` is 'u', 'i' or 'f'. Numbers the values in ascending order. */
cl_ulong rank(char kind, size_t size, Bytes element) {
  const cl_ulong sign = (cl_ulong)1 << (8 * size - 1);
  cl_ulong bits = 0;
  memcpy(&bits, element, size);
  if (kind == 'u') return bits;
  return kind == 'f' && (bits & sign) != 0 ? ~bits & (sign - 1) : bits ^ sign;
}

int is_nan(char kind, size_t size, Bytes element) {
  const cl_ulong magnitude = rank('u', size, element) & (((cl_ulong)1 << (8 * size - 1)) - 1);
  return kind == 'f' && magnitude > (size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ff0000000000000);
}

void print(const char* before, char kind, size_t size, Bytes element) {
  const cl_ulong bits = rank('u', size, element);
  float as_float;
  double as_double;
  if (kind == 'f' && size == 4) {
    printf("%s%.9g", before, *(float*)memcpy(&as_float, element, 4));
  } else if (kind == 'f' && size == 8) {
    printf("%s%.17g", before, *(double*)memcpy(&as_double, element, 8));
  } else if (kind == 'i') {
    printf("%s%lld", before, (long long)(rank(kind, size, element) - ((cl_ulong)1 << (8 * size - 1))));
  } else {
    printf(kind == 'f' ? "%s0x%04llx" : "%s%llu", before, (unsigned long long)bits);
  }
}

/* All but `outliers` of the elements must lie between their bounds. Where no result is free, those are `expected`. */
void expect(const char* label, char kind, size_t size, size_t count, Bytes found, Bytes expected, Bytes lowest,
            Bytes highest, size_t outliers) {
  size_t wrong = 0;
  for (size_t at = 0; at < count * size; at += size) {
    const cl_ulong value = rank(kind, size, found + at);
    if (rank(kind, size, lowest + at) <= value && value <= rank(kind, size, highest + at)) continue;
    if (is_nan(kind, size, found + at) && is_nan(kind, size, expected + at)) continue;
    if (++wrong <= outliers || wrong > outliers + 8) continue;
    printf("%s: element %zu", label, at / size);
    print(" is ", kind, size, found + at);
    print(", expected ", kind, size, expected + at);
    if (memcmp(lowest + at, highest + at, size) != 0) {
      print(", allowed ", kind, size, lowest + at);
      print(" to ", kind, size, highest + at);
    }
    printf("\n");
  }
  if (wrong <= outliers) return;
  printf("%s: %zu of %zu elements are wrong\n", label, wrong, count);
  ++failures;
}
