/* The steps of a host program. Queues, buffers and events go by number, and a set of events has a bit for each. A
   buffer has four ints of one value. The first rule that the driver breaks ends the process. This is C and C++. */
#include <CL/cl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUEUES = 3, BUFFERS = 4, EVENTS = 24, ELEMENTS = 4, UNREAD = 0x0badf00d };
typedef enum { COUNT, CHECK_STATUS, REGISTER_AGAIN, ENQUEUE, ENQUEUE_AND_WAIT, SET_USER_EVENT } Reaction;

typedef struct {
  unsigned event;
  Reaction reaction;
  unsigned user_event;
  cl_event to_set;
  int calls;
} Callback;

static cl_device_id device;
static cl_context context;
static cl_command_queue own_queue, queues[QUEUES];
static cl_program program;
static cl_kernel kernels[2];
static cl_mem buffers[BUFFERS];
static cl_event events[EVENTS], wait_list[EVENTS];
static cl_uint wait_count, host_memory[EVENTS][ELEMENTS];
static unsigned predecessors[EVENTS], causes[EVENTS];
static Callback callbacks[2 * EVENTS];
static int callback_count, setter_count, callbacks_done, setters_done;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static inline void expect(int holds, const char* otherwise, const char* details, ...) {
  va_list values;
  if (holds) return;
  va_start(values, details);
  flockfile(stdout);
  printf("FAIL: %s; ", otherwise);
  vprintf(details, values);
  printf("\n");
  fflush(stdout);
  quick_exit(1);
}

/* For a call whose failure is no fault. */
static inline void need(cl_int code, const char* call) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "error %d from %s\n", (int)code, call);
  quick_exit(2);
}

static inline void check(cl_int code, const char* function) {
  char rule[128];
  if (code == CL_SUCCESS) return;
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY)
    need(code, function);
  snprintf(rule, sizeof rule, "a valid call of %s fails", function);
  expect(0, rule, "it returns %d", (int)code);
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)
#define ENQUEUE_AS(event, function, ...) \
  (CALL(function, __VA_ARGS__, wait_count, wait_count != 0 ? wait_list : NULL, &events[event]), wait_count = 0)

static inline void open_device(cl_device_id chosen) {
  cl_int code;
  device = chosen;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  need(code, "clCreateContext");
  own_queue = clCreateCommandQueue(context, device, 0, &code);
  need(code, "clCreateCommandQueue");
}

static inline void need_feature(cl_device_info query, cl_bitfield feature, const char* what) {
  cl_bitfield offered = 0;
  clGetDeviceInfo(device, query, sizeof offered, &offered, NULL);
  need((offered & feature) != 0 ? CL_SUCCESS : CL_INVALID_OPERATION, what);
}

static inline void make_queue(unsigned queue, cl_command_queue_properties order, unsigned is_profiled) {
  cl_int code;
  queues[queue] = clCreateCommandQueue(context, device, order | (is_profiled ? CL_QUEUE_PROFILING_ENABLE : 0), &code);
  check(code, "clCreateCommandQueue");
}

static inline void in_order_queue(unsigned queue, unsigned is_profiled) { make_queue(queue, 0, is_profiled); }

static inline void out_of_order_queue(unsigned queue, unsigned is_profiled) {
  need_feature(CL_DEVICE_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
               "a device with no out-of-order queue");
  make_queue(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, is_profiled);
}

static inline void zeroed_buffer(unsigned buffer) {
  cl_uint zeros[ELEMENTS] = {0};
  cl_int code;
  buffers[buffer] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &code);
  check(code, "clCreateBuffer");
}

/* What is expected of an event: a set that has finished before it, and a set of user events whose errors it may take.
 */

static inline void must_follow(unsigned event, unsigned set) { predecessors[event] = set; }
static inline void must_fail(unsigned event, unsigned set) { causes[event] = set; }
static inline cl_int error_of(unsigned user_event) { return -1000 - (cl_int)user_event; }

static inline cl_int status_of(cl_event event) {
  cl_int status;
  CALL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status;
}

static inline void expect_finished(unsigned event, cl_int status, const char* otherwise) {
  int is_right = causes[event] == 0 && status == CL_COMPLETE;
  for (unsigned other = 0; other < EVENTS; ++other)
    is_right |= (causes[event] >> other & 1) && status == error_of(other);
  expect(is_right, otherwise, "for event %u it is %d", event, (int)status);
  for (unsigned other = 0; other < EVENTS; ++other) {
    expect(!(predecessors[event] >> other & 1) || status_of(events[other]) <= CL_COMPLETE,
           "an event is complete before one that it waits for", "these are events %u and %u", event, other);
  }
}

/* Commands. `after` adds an event to the wait list of the next one. */

static inline void after(unsigned event) { wait_list[wait_count++] = events[event]; }

static inline void enqueue_marker(unsigned event, unsigned queue) {
  ENQUEUE_AS(event, clEnqueueMarkerWithWaitList, queues[queue]);
}

static inline void enqueue_barrier(unsigned event, unsigned queue) {
  ENQUEUE_AS(event, clEnqueueBarrierWithWaitList, queues[queue]);
}

static inline void enqueue_fill(unsigned event, unsigned queue, unsigned to, unsigned value) {
  ENQUEUE_AS(event, clEnqueueFillBuffer, queues[queue], buffers[to], &value, sizeof value, 0, sizeof *host_memory);
}

static inline void enqueue_write(unsigned event, unsigned queue, unsigned to, unsigned value) {
  for (int i = 0; i < ELEMENTS; ++i) host_memory[event][i] = value;
  ENQUEUE_AS(event, clEnqueueWriteBuffer, queues[queue], buffers[to], CL_FALSE, 0, sizeof *host_memory,
             host_memory[event]);
}

static inline void enqueue_copy(unsigned event, unsigned queue, unsigned from, unsigned to) {
  ENQUEUE_AS(event, clEnqueueCopyBuffer, queues[queue], buffers[from], buffers[to], 0, 0, sizeof *host_memory);
}

static inline void enqueue_read(unsigned event, unsigned queue, unsigned from) {
  for (int i = 0; i < ELEMENTS; ++i) host_memory[event][i] = UNREAD;
  ENQUEUE_AS(event, clEnqueueReadBuffer, queues[queue], buffers[from], CL_FALSE, 0, sizeof *host_memory,
             host_memory[event]);
}

/* All three kernels give the same result. A driver may run the brief one within its enqueue. */
static inline void build_kernels(void) {
  const char* source =
      "kernel void brief(global uint* from, global uint* to, uint n) {\n"
      "  size_t i = get_global_id(0);\n"
      "  to[i] = 3 * to[i] + from[i] + n;\n"
      "}\n"
      "kernel void looping(global uint* from, global uint* to, uint n) {\n"
      "  size_t i = get_global_id(0);\n"
      "  uint sum = from[i] + n;\n"
      "  for (int step = 0; step < 3; ++step) sum += to[i];\n"
      "  to[i] = sum;\n"
      "}\n";
  cl_int code;
  program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
  need(code, "clCreateProgramWithSource");
  need(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
  for (int i = 0; i < 2; ++i) {
    kernels[i] = clCreateKernel(program, i == 0 ? "brief" : "looping", &code);
    need(code, "clCreateKernel");
  }
}

static inline void enqueue_kernel(int kernel, unsigned event, unsigned queue, unsigned from, unsigned to, unsigned n) {
  size_t global = ELEMENTS, local = (size_t)1 << n % 3, most;
  if (program == NULL) build_kernels();
  CALL(clGetKernelWorkGroupInfo, kernels[kernel], device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
  if (local > most) local = 1;
  CALL(clSetKernelArg, kernels[kernel], 0, sizeof(cl_mem), &buffers[from]);
  CALL(clSetKernelArg, kernels[kernel], 1, sizeof(cl_mem), &buffers[to]);
  CALL(clSetKernelArg, kernels[kernel], 2, sizeof n, &n);
  ENQUEUE_AS(event, clEnqueueNDRangeKernel, queues[queue], kernels[kernel], 1, NULL, &global, &local);
}

static inline void enqueue_brief_kernel(unsigned event, unsigned queue, unsigned from, unsigned to, unsigned n) {
  enqueue_kernel(0, event, queue, from, to, n);
}

static inline void enqueue_looping_kernel(unsigned event, unsigned queue, unsigned from, unsigned to, unsigned n) {
  enqueue_kernel(1, event, queue, from, to, n);
}

typedef struct {
  void* from;
  void* to;
  cl_uint n;
} NativeArguments;

static inline void CL_CALLBACK native_kernel(void* block) {
  const NativeArguments* arguments = (NativeArguments*)block;
  cl_uint *from = (cl_uint*)arguments->from, *to = (cl_uint*)arguments->to;
  for (int i = 0; i < ELEMENTS; ++i) to[i] = 3 * to[i] + from[i] + arguments->n;
}

static inline void enqueue_native_kernel(unsigned event, unsigned queue, unsigned from, unsigned to, unsigned n) {
  NativeArguments block = {buffers[from], buffers[to], n};
  const cl_mem memory[2] = {buffers[from], buffers[to]};
  const void* places[2] = {&block.from, &block.to};
  need_feature(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL, "a device without native kernels");
  ENQUEUE_AS(event, clEnqueueNativeKernel, queues[queue], native_kernel, &block, sizeof block, 2, memory, places);
}

/* User events and callbacks. */

static inline void user_event(unsigned event) {
  cl_int code;
  events[event] = clCreateUserEvent(context, &code);
  check(code, "clCreateUserEvent");
}

static inline void set_status(cl_event handle, unsigned event) {
  CALL(clSetUserEventStatus, handle, causes[event] != 0 ? error_of(event) : CL_COMPLETE);
}

static inline void set_user_event(unsigned event) { set_status(events[event], event); }

static inline void enqueue_from_callback(cl_event event, cl_int status, int waits) {
  cl_event marker;
  CALL(clEnqueueMarkerWithWaitList, own_queue, 1, &event, &marker);
  if (waits) {
    clWaitForEvents(1, &marker);
    expect(status_of(marker) == status, "a marker does not take the status that it waits for", "that is %d",
           (int)status);
  } else {
    CALL(clFlush, own_queue);
  }
  CALL(clReleaseEvent, marker);
}

static inline void CL_CALLBACK call_back(cl_event event, cl_int status, void* data) {
  Callback* callback = (Callback*)data;
  const Reaction reaction = callback->reaction;
  expect_finished(callback->event, status, "a callback is given the wrong status");
  if (reaction != COUNT && reaction != SET_USER_EVENT) { /* otherwise the event may have been released */
    const cl_int queried = status_of(event);
    expect(queried == status, "an event has another status than its callback is given", "for event %u it is %d, not %d",
           callback->event, (int)queried, (int)status);
  }
  if (reaction == REGISTER_AGAIN) {
    callback->reaction = CHECK_STATUS;
    CALL(clSetEventCallback, event, CL_COMPLETE, call_back, data);
    return;
  }
  if (reaction == ENQUEUE || reaction == ENQUEUE_AND_WAIT) enqueue_from_callback(event, status, reaction != ENQUEUE);
  if (reaction == SET_USER_EVENT) {
    set_status(callback->to_set, callback->user_event);
    CALL(clReleaseEvent, callback->to_set);
  }
  pthread_mutex_lock(&mutex);
  expect(++callback->calls == 1, "a callback is called twice", "it is that of event %u", callback->event);
  ++callbacks_done;
  setters_done += reaction == SET_USER_EVENT;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
}

static inline void on_complete(unsigned event, Reaction reaction, unsigned user_event) {
  const Callback callback = {event, reaction, user_event, events[user_event], 0};
  callbacks[callback_count] = callback;
  CALL(clSetEventCallback, events[event], CL_COMPLETE, call_back, &callbacks[callback_count++]);
}

static inline void on_complete_count(unsigned event) { on_complete(event, COUNT, 0); }
static inline void on_complete_check(unsigned event) { on_complete(event, CHECK_STATUS, 0); }
static inline void on_complete_register_again(unsigned event) { on_complete(event, REGISTER_AGAIN, 0); }
static inline void on_complete_enqueue(unsigned event) { on_complete(event, ENQUEUE, 0); }
static inline void on_complete_enqueue_and_wait(unsigned event) { on_complete(event, ENQUEUE_AND_WAIT, 0); }

static inline void set_on_complete(unsigned user_event, unsigned event) {
  CALL(clRetainEvent, events[user_event]);
  ++setter_count;
  on_complete(event, SET_USER_EVENT, user_event);
}

/* Waiting. */

static inline void flush_queue(unsigned queue) { CALL(clFlush, queues[queue]); }
static inline void finish_queue(unsigned queue) { CALL(clFinish, queues[queue]); }

static inline void wait_for(unsigned event) {
  const cl_int code = clWaitForEvents(1, &events[event]);
  if (causes[event] == 0) check(code, "clWaitForEvents");
  expect(causes[event] == 0 || code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a wait hides a failure",
         "for event %u it returns %d", event, (int)code);
  expect_finished(event, status_of(events[event]), "an event has the wrong status after clWaitForEvents");
}

static inline void wait_until(const int* done, int count) {
  pthread_mutex_lock(&mutex);
  while (*done < count) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static inline void wait_for_setters(void) { wait_until(&setters_done, setter_count); }
static inline void wait_for_callbacks(void) { wait_until(&callbacks_done, callback_count); }

/* Checks. */

static inline void expect_unfinished(unsigned event) {
  expect(status_of(events[event]) > CL_COMPLETE, "a command finishes although a user event blocks it",
         "it has event %u", event);
}

static inline void expect_unstarted(unsigned event) {
  expect(status_of(events[event]) > CL_RUNNING, "a command starts although a user event blocks it", "it has event %u",
         event);
}

static inline unsigned long long time_of(unsigned event, cl_profiling_info name) {
  cl_ulong time;
  CALL(clGetEventProfilingInfo, events[event], name, sizeof time, &time, NULL);
  return time;
}

static inline void expect_ordered_times(unsigned event) {
  unsigned long long times[4];
  for (unsigned i = 0; i < 4; ++i) times[i] = time_of(event, CL_PROFILING_COMMAND_QUEUED + i);
  expect(times[0] <= times[1] && times[1] <= times[2] && times[2] <= times[3], "a command's times are out of order",
         "event %u is queued at %llu, submitted at %llu, starts at %llu and ends at %llu", event, times[0], times[1],
         times[2], times[3]);
}

static inline void expect_times_after(unsigned event, unsigned set) {
  expect(time_of(event, CL_PROFILING_COMMAND_QUEUED) != 0 &&
             time_of(event, CL_PROFILING_COMMAND_END) <= time_of(event, CL_PROFILING_COMMAND_COMPLETE),
         "a command lacks a time", "it has event %u", event);
  for (unsigned other = 0; other < EVENTS; ++other) {
    expect(
        !(set >> other & 1) || time_of(other, CL_PROFILING_COMMAND_END) <= time_of(event, CL_PROFILING_COMMAND_START),
        "a command starts before an earlier one ends", "they have events %u and %u", event, other);
  }
}

static inline void expect_read(unsigned event, unsigned value) {
  for (int i = 0; i < ELEMENTS; ++i) {
    expect(host_memory[event][i] == value, "a buffer holds the wrong data", "the read of event %u gives %u, not %u",
           event, host_memory[event][i], value);
  }
}

static inline void expect_unread(unsigned event) { expect_read(event, UNREAD); }

static inline void expect_buffer(unsigned buffer, unsigned value) {
  cl_uint found[ELEMENTS];
  CALL(clEnqueueReadBuffer, own_queue, buffers[buffer], CL_TRUE, 0, sizeof found, found, 0, NULL, NULL);
  for (int i = 0; i < ELEMENTS; ++i)
    expect(found[i] == value, "a buffer holds the wrong data", "buffer %u ends with %u, not %u", buffer, found[i],
           value);
}

/* Releases. */

static inline void release_event(unsigned event) {
  if (events[event] != NULL) CALL(clReleaseEvent, events[event]);
  events[event] = NULL;
}

static inline void release_queue(unsigned queue) {
  if (queues[queue] != NULL) CALL(clReleaseCommandQueue, queues[queue]);
  queues[queue] = NULL;
}

static inline void release_buffer(unsigned buffer) {
  if (buffers[buffer] != NULL) CALL(clReleaseMemObject, buffers[buffer]);
  buffers[buffer] = NULL;
}

static inline void release_all(void) {
  CALL(clFinish, own_queue);
  for (unsigned event = 0; event < EVENTS; ++event) {
    release_event(event);
    predecessors[event] = causes[event] = 0;
  }
  for (unsigned buffer = 0; buffer < BUFFERS; ++buffer) release_buffer(buffer);
  for (unsigned queue = 0; queue < QUEUES; ++queue) release_queue(queue);
  callback_count = setter_count = callbacks_done = setters_done = 0;
}
