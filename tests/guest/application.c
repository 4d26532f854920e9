/* Small applications, one for each scenario: application NAME [ARGUMENT]. It is C, so it has no C++ library. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define REQUIRE(condition) \
  if (!(condition)) fprintf(stderr, "line %d: not %s\n", __LINE__, #condition), exit(1)
#define OK(call) REQUIRE((call) == CL_SUCCESS)

enum { kCount = 1 << 19, kBytes = kCount * sizeof(int) };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static const char* argument = "";

static cl_kernel kernel_of(cl_program program, const char* name) { return clCreateKernel(program, name, NULL); }

static cl_program built(const char* source) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  return program;
}

static cl_mem zeros(size_t size) {
  void* values = calloc(size, 1);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, NULL);
  free(values);
  return buffer;
}

static void launch(cl_command_queue on, cl_kernel kernel, cl_mem buffer, size_t items) {
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

/* Runs kernel `k` on four ints. */
static void run(const char* source, size_t items) {
  cl_program program = built(source);
  cl_kernel kernel = kernel_of(program, "k");
  cl_mem buffer = zeros(4 * sizeof(int));
  launch(queue, kernel, buffer, items);
  OK(clFinish(queue));
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

struct Result {
  int* values;
  int last;
  sem_t is_there;
};

static void take_result(cl_event event, cl_int status, void* data) {
  struct Result* result = data;
  result->last = status == CL_COMPLETE && event != NULL ? result->values[kCount - 1] : -1;
  sem_post(&result->is_there);
}

static void* count_up(void* program) {
  cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
  cl_kernel kernel = kernel_of(program, "k");
  cl_mem buffer = zeros(kBytes);
  REQUIRE(clSetKernelArg(kernel, 5, sizeof buffer, &buffer) == CL_INVALID_ARG_INDEX);
  for (int round = 1; round <= 6; ++round) {
    struct Result result = {.values = malloc(kBytes)};
    sem_init(&result.is_there, 0, 0);
    cl_event read = NULL;
    launch(own, kernel, buffer, kCount);
    OK(clEnqueueReadBuffer(own, buffer, round % 2, 0, kBytes, result.values, 0, NULL, &read));
    OK(clSetEventCallback(read, CL_COMPLETE, take_result, &result));
    OK(clFlush(own));
    sem_wait(&result.is_there);
    REQUIRE(result.last == round);
    OK(clEnqueueWriteBuffer(own, buffer, CL_FALSE, 0, kBytes, result.values, 0, NULL, NULL));
    OK(clFinish(own));
    clReleaseEvent(read);
    free(result.values);
  }
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseCommandQueue(own);
  return NULL;
}

/* A correct program with threads, callbacks, a failed call and a failed build. */
static void work(void) {
  const char* wrong = "kernel void k() { no_such_thing; }";
  cl_program program = clCreateProgramWithSource(context, 1, &wrong, NULL, NULL);
  REQUIRE(clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL) == CL_INVALID_BUILD_OPTIONS);
  char log[256] = "";
  OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  REQUIRE(strstr(log, "-no-such-option") != NULL);
  REQUIRE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
  clReleaseProgram(program);

  program = built("kernel void k(global int* a) { a[get_global_id(0)] += 1; }");
  pthread_t other;
  pthread_create(&other, NULL, count_up, program);
  count_up(program);
  pthread_join(other, NULL);
  clReleaseProgram(program);
}

static void read_too_much(void) {
  int* values = malloc(16);
  clEnqueueReadBuffer(queue, zeros(64), CL_TRUE, 0, 64, values, 0, NULL, NULL);
}

static void use_freed_svm(void) {
  volatile int* values = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
  clSVMFree(context, (void*)values);
  values[0] = 1;
}

static void leak_in_callback(cl_event event, cl_int status, void* done) {
  for (int i = 0; i < 10 && event != NULL && status == CL_COMPLETE; ++i) REQUIRE(strdup("lost") != NULL);
  sem_post(done);
}

static void on_a_marker(void (*callback)(cl_event, cl_int, void*), sem_t* done) {
  cl_event marker = NULL;
  sem_init(done, 0, 0);
  OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
  OK(clSetEventCallback(marker, CL_COMPLETE, callback, done));
  clReleaseEvent(marker);
}

static void leak(void) {
  sem_t done;
  on_a_marker(leak_in_callback, &done);
  sem_wait(&done);
}

static volatile int unguarded;

static void change_unguarded(cl_event event, cl_int status, void* done) {
  usleep(100000); /* the sanitizer can miss two accesses at the same instant */
  unguarded = event != NULL && status == CL_COMPLETE;
  sem_post(done);
}

static void race_with_callback(void) {
  sem_t done;
  on_a_marker(change_unguarded, &done);
  unguarded = 2;
  sem_wait(&done);
}

static void race_with_transfer(void) {
  volatile int* values = malloc(kBytes);
  OK(clEnqueueReadBuffer(queue, zeros(kBytes), CL_FALSE, 0, kBytes, (void*)values, 0, NULL, NULL));
  usleep(300000);
  values[0] = 1;
  OK(clFinish(queue));
}

static void print_and_overrun(void) {
  run("kernel void k(global int* a) { printf(\"from the kernel\\n\"); a[get_global_id(0)] = 1; }", 5);
}

/* As a daemon does. Its own file then gets the numbers that refcl's had. */
static void close_all_and_overrun(void) {
  run("kernel void k(global int* a) { a[0] = 1; }", 1);
  closefrom(3);
  for (int i = 0; i < 16; ++i) REQUIRE(open(argument, O_WRONLY | O_CREAT | O_APPEND, 0600) >= 0);
  run("kernel void k(global int* a) { a[get_global_id(0)] = 2; }", 5);
}

static void overrun(void) { run("kernel void k(global int* a) { a[get_global_id(0)] = 1; }", 5); }

static void run_source(void) { run(argument, 5); }

static void ask_for_a_vendors_query(void) {
  cl_uint value = 0;
  REQUIRE(clGetDeviceInfo(device, 0x4000, sizeof value, &value, NULL) != CL_SUCCESS);
  run("kernel void k(global int* a) { a[0] = 1; }", 1);
}

/* Two callers of one mistake, as two tests of one library are. */
static void ask_from_elsewhere(void) {
  ask_for_a_vendors_query();
  fflush(stdout);
}

static void allocate_sparsely(void) {
  static int values[16];
  cl_mem buffer = zeros(sizeof values);
  OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL));
  char* volatile cleared = calloc(1, 512 << 20);
  char* volatile plain = malloc(512 << 20);
  cleared[0] = plain[0] = 1;
  OK(clFinish(queue));
  struct rusage use;
  getrusage(RUSAGE_SELF, &use);
  REQUIRE(use.ru_maxrss < 200 << 10);
  clReleaseMemObject(buffer);
}

/* The argument is a step that fails. The application then does its work on the host, and succeeds. */
static void fall_back(void) {
  static int values[4];
  const char* source = strcmp(argument, "source") == 0 ? "kernel void k() { no; }" : "kernel void k() {}";
  cl_mem buffer = zeros(sizeof values);
  OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  clReleaseMemObject(buffer);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, strcmp(argument, "option") == 0 ? "-cl-nv-verbose" : "", NULL, NULL) == 0) {
    cl_kernel kernel = kernel_of(program, strcmp(argument, "name") == 0 ? "other" : "k");
    const size_t global = 1 << 20, local = strcmp(argument, "launch") == 0 ? global : 1;
    if (kernel != NULL) clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    if (kernel != NULL) clReleaseKernel(kernel);
  }
  OK(clFinish(queue));
  clReleaseProgram(program);
}

static void do_nothing(void) {}

static void leak_the_context(void) { clRetainContext(context); }

static void leak_a_buffer(void) { zeros(4); }

static void fall_back_for_lack_of_a_buffer(void) {
  clReleaseProgram(built("kernel void k() {}"));
  REQUIRE(clCreateBuffer(context, 0, (size_t)1 << 60, NULL, NULL) == NULL);
}

static void overrun_and_do_not_wait(void) {
  const char* source = "kernel void k(global int* a) { for (int i = 0; i < 9999; ++i) a[get_global_id(0)] = i; }";
  launch(queue, kernel_of(built(source), "k"), zeros(16), 5);
}

/* With an argument, a second line has the same text as the first. */
static void use_after_release(void) {
  cl_mem buffer = zeros(4);
  clReleaseMemObject(buffer);
  clRetainMemObject(buffer);
  if (argument[0] == '\0') return;
  clRetainMemObject(buffer);
}

void (*deallocate)(void*) = free;

static void compare_with_free(void) {
  allocate_sparsely();
  REQUIRE(deallocate == free);
}

static void free_the_source(void) {
  char* source = memset(malloc(256), 1, 256);
  cl_event go = clCreateUserEvent(context, NULL);
  OK(clEnqueueWriteBuffer(queue, zeros(256), CL_FALSE, 0, 256, source, 1, &go, NULL));
  free(source);
  OK(clSetUserEventStatus(go, CL_COMPLETE));
  run("kernel void k(global int* a) { a[0] = 1; }", 1);
}

/* Prints its id once a finding has been made and an endless kernel is about to start. With an argument it is deaf. */
static void run_for_ever(void) {
  if (argument[0] != '\0') signal(SIGINT, SIG_IGN), signal(SIGTERM, SIG_IGN);
  overrun();
  printf("%d\n", getpid());
  fflush(stdout);
  run("kernel void k(volatile global int* a) { while (a[0] != 5) {} }", 1);
}

enum { kTableSize = 4096 };

static unsigned char table_at(int index) { return (unsigned char)(index * 7 % 251); }

/* Changes every copy of the table in the heaps, even at a shift of some bits as in bitcode. Returns how many. */
static int overwrite_tables(cl_kernel poke) {
  int found = 0;
  FILE* maps = fopen("/proc/self/maps", "r");
  unsigned long begin = 0, end = 0, inode = 0;
  char rights[8];
  while (fscanf(maps, "%lx-%lx %4s %*s %*s %lu%*[^\n]", &begin, &end, rights, &inode) == 4) {
    for (unsigned char* at = (void*)begin; rights[1] == 'w' && inode == 0 && at + 64 < (unsigned char*)end; ++at) {
      for (int shift = 0; shift < 8; ++shift) {
        int same = 0;
        while (same < 32 && ((at[same] | at[same + 1] << 8) >> shift & 255) == table_at(same + 1)) ++same;
        if (same < 32) continue;
        const cl_ulong address = (cl_ulong)(at + 8);
        const size_t one = 1;
        OK(clSetKernelArg(poke, 0, sizeof address, &address));
        OK(clEnqueueNDRangeKernel(queue, poke, 1, NULL, &one, NULL, 0, NULL, NULL));
        OK(clFinish(queue));
        ++found;
      }
    }
  }
  return found;
}

/* With the argument "poke", a kernel writes into the driver's heap before another is first launched. */
static void copy_table(void) {
  static char source[40000] = "constant uchar table[] = {";
  for (int i = 0; i < kTableSize; ++i) sprintf(source + strlen(source), "%d,", table_at(i));
  strcat(source,
         "};\nkernel void poke(ulong address) { *(global uchar*)address ^= 16; }\n"
         "kernel void copy(global uchar* out) { out[get_global_id(0)] = table[get_global_id(0)]; }\n");
  for (int i = 0; i < atoi(getenv("MORE_KERNELS")); ++i) sprintf(source + strlen(source), "kernel void k%d() {}\n", i);
  cl_program program = built(source);
  cl_kernel copy = kernel_of(program, "copy");
  if (strcmp(argument, "poke") == 0) REQUIRE(overwrite_tables(kernel_of(program, "poke")) > 0);

  static unsigned char values[kTableSize];
  const size_t items = kTableSize;
  size_t size = 0;
  cl_mem buffer = zeros(kTableSize);
  OK(clSetKernelArg(copy, 0, sizeof buffer, &buffer));
  printf("launch %d\n", clEnqueueNDRangeKernel(queue, copy, 1, NULL, &items, NULL, 0, NULL, NULL));
  printf("binary %d\n", clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kTableSize, values, 0, NULL, NULL));
  for (int i = 0; i < kTableSize; ++i) REQUIRE(values[i] == table_at(i));
}

/* No index of 32 bits leads from a kernel's memory to a heap, a stack or a library. */
static void measure_distances(void) {
  const void* others[] = {malloc(16), malloc(1 << 20), &device, &others, context, dlsym(RTLD_DEFAULT, "puts")};
  for (size_t size = 1; size <= 64 << 20; size *= 8) {
    const long mapped = (long)clEnqueueMapBuffer(queue, zeros(size), CL_TRUE, CL_MAP_READ, 0, 1, 0, NULL, NULL, NULL);
    for (size_t i = 0; i < sizeof others / sizeof *others; ++i) REQUIRE(labs(mapped - (long)others[i]) > 128L << 32);
  }
}

/* Loads the library that the argument names after the first context, and must get that one. */
static void load_tbb_late(void) {
  work();
  void* library = dlopen("libtbb.so.12", RTLD_NOW | RTLD_GLOBAL);
  REQUIRE(library != NULL);
  Dl_info info;
  REQUIRE(dladdr(dlsym(library, "TBB_runtime_interface_version"), &info) && strcmp(info.dli_fname, argument) == 0);
  work();
}

#define SCENARIO(name) {#name, name}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*function)(void);
  } scenarios[] = {
      SCENARIO(work),
      SCENARIO(read_too_much),
      SCENARIO(use_freed_svm),
      SCENARIO(leak),
      SCENARIO(race_with_callback),
      SCENARIO(race_with_transfer),
      SCENARIO(print_and_overrun),
      SCENARIO(close_all_and_overrun),
      SCENARIO(overrun),
      SCENARIO(run_source),
      SCENARIO(ask_for_a_vendors_query),
      SCENARIO(ask_from_elsewhere),
      SCENARIO(allocate_sparsely),
      SCENARIO(fall_back),
      SCENARIO(do_nothing),
      SCENARIO(run_for_ever),
      SCENARIO(copy_table),
      SCENARIO(measure_distances),
      SCENARIO(load_tbb_late),
      SCENARIO(leak_the_context),
      SCENARIO(leak_a_buffer),
      SCENARIO(fall_back_for_lack_of_a_buffer),
      SCENARIO(overrun_and_do_not_wait),
      SCENARIO(use_after_release),
      SCENARIO(compare_with_free),
      SCENARIO(free_the_source),
  };
  size_t chosen = 0;
  while (strcmp(scenarios[chosen].name, argv[1]) != 0) REQUIRE(++chosen < sizeof scenarios / sizeof *scenarios);
  if (argc > 2) argument = argv[2];

  /* No platform is named, so the loader takes its default. */
  OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  REQUIRE(queue != NULL);
  scenarios[chosen].function();
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
