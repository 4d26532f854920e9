// The five failures that the project starts from, each as the application met it.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <numeric>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

// Pixels in host memory, and the commands on several queues that still read them.
struct PixelCache {
  std::unique_ptr<std::array<int, 1024>> pixels = std::make_unique<std::array<int, 1024>>();
  Memory buffer;
  std::vector<Queue> queues;
  std::vector<Event> events;
  Signal visits;
  Signal freed;

  static void CL_CALLBACK relinquish(cl_event, cl_int, void* self) {
    auto& cache = *static_cast<PixelCache*>(self);
    for (const Event& event : cache.events) {
      if (status_of(event) == CL_COMPLETE) continue;
      CHECK(clSetEventCallback(event, CL_COMPLETE, relinquish, self));
      cache.visits.raise();
      return;
    }
    cache.events.clear();
    cache.buffer.release();
    cache.queues.clear();
    cache.pixels.reset();
    cache.freed.raise();
  }
};

CASE("origins/imagemagick-frees-from-a-callback", required::kEvents,
     "A callback may query events, register itself again, and at last release events, buffer and queues.") {
  const Session session;
  PixelCache cache;
  cache.pixels->fill(7);
  cache.buffer = session.buffer(sizeof *cache.pixels, CL_MEM_USE_HOST_PTR, cache.pixels->data());
  std::vector<Event> gates;
  std::vector<Memory> copies;
  for (int i = 0; i < 3; ++i) {
    const Queue& queue = cache.queues.emplace_back(session.new_queue());
    gates.push_back(session.user_event());
    copies.push_back(session.ints(1024));
    cache.events.push_back(copy(queue, cache.buffer, copies.back(), {gates.back()}));
    flush(queue);
  }
  CHECK(clSetEventCallback(cache.events.back(), CL_COMPLETE, PixelCache::relinquish, &cache));

  // The last command ends first.
  settle(gates[2]);
  cache.visits.wait("waiting for the callback to find the first command unfinished", 1);
  settle(gates[0]);
  cache.visits.wait("waiting for the callback to find the second command unfinished", 2);
  settle(gates[1]);
  cache.freed.wait("waiting for the callback to release everything");

  for (const Memory& result : copies) expect_all(read(session.queue, result), 7, "a copy of the pixels");
  drain_callbacks(session);
  expect_equal(cache.visits.count(), 2, "the number of times that the callback registered again");
  expect_equal(cache.freed.count(), 1, "the number of times that the callback ran to its end");
}

CASE("origins/rusticl-profiles-a-marker-in-its-callback", required::kProfiling,
     "A marker's callback may read its times and complete a user event; the times are real and do not change.") {
  const Session session;
  const Queue queue = session.new_queue(CL_QUEUE_PROFILING_ENABLE);
  const Event gate = session.user_event();
  const Event done = session.user_event();
  const Event marked = marker(queue, {gate});
  Times inside{};
  const Callback& callback = on_complete(marked, [&] {
    inside = times_of(session, marked);
    CHECK(clSetUserEventStatus(done, CL_COMPLETE));
  });
  flush(queue);
  settle(gate);
  wait(done);
  callback.wait();
  expect_real_and_ordered(inside, "the marker");
  expect(times_of(session, marked) == inside, "the marker's times changed after its callback");
}

CASE("origins/libgomp-copies-back-from-a-callback", required::kReleasingMemory,
     "A callback may enqueue a copy and an unmap and drop the buffer's last reference; the buffer outlives them.") {
  const Session session;
  constexpr size_t kCount = 1 << 18;
  Memory buffer = session.ints(kCount);
  std::vector<int> host(kCount);
  const Callback& destroyed = on_destroy(buffer, [&] { expect_all(host, 42, "the copy, when the buffer went,"); });

  const Event gate = session.user_event();
  fill(session.queue, buffer, 42, {gate});
  Event work;
  void* mapping =
      MAKE(clEnqueueMapBuffer, session.queue, buffer, CL_FALSE, CL_MAP_READ, 0, 64, 0, nullptr, work.receive());
  Event copied;
  const Callback& cleanup = on_complete(work, [&] {
    copied = start_read(session.queue, buffer, host.data());
    unmap(session.queue, buffer, mapping);
    flush(session.queue);
    buffer.release();
  });
  flush(session.queue);
  settle(gate);

  cleanup.wait();
  wait(copied);
  copied.release();
  work.release();
  finish(session.queue);
  destroyed.wait("waiting for the buffer to be destroyed");
}

// What a garbage collector finds at exit.
struct Garbage {
  cl_context context;
  cl_command_queue queue;
  std::array<cl_mem, 2> buffers;
};

void finalize(const Garbage& garbage, const std::array<int, 4>& order) {
  bool queue_is_gone = false;
  for (const int turn : order) {
    if (turn == 2) {
      CHECK(clReleaseContext(garbage.context));
    } else if (turn == 3) {
      CHECK(clReleaseCommandQueue(garbage.queue));
      queue_is_gone = true;
    } else {
      step(queue_is_gone ? "clFinish on a released queue, at exit" : "clFinish, at exit");
      expect_code(clFinish(garbage.queue), queue_is_gone ? CL_INVALID_COMMAND_QUEUE : CL_SUCCESS,
                  "clFinish in a buffer's finalizer");
      CHECK(clReleaseMemObject(garbage.buffers[turn]));
    }
  }
}

CASE("origins/opencl-jl-finalizes-in-any-order-at-exit", kReference,
     "An exit handler may release context, queue and buffers in any order; the dead queue gives its error code.") {
  in_child([] {
    constexpr size_t kOrders = 24;
    static std::array<Garbage, kOrders> heap;
    // Registered before the driver is loaded, so it runs after the driver's own exit handlers.
    std::atexit([] {
      std::array order{0, 1, 2, 3};
      for (const Garbage& garbage : heap) {
        finalize(garbage, order);
        std::ranges::next_permutation(order);
      }
    });
    for (Garbage& garbage : heap) {
      Session session;
      garbage.buffers = {session.ints(256).disown(), session.ints(256).disown()};
      copy(session.queue, garbage.buffers[0], garbage.buffers[1]);
      garbage.queue = session.queue.disown();
      garbage.context = session.context.disown();
    }
    std::exit(0);
  });
}

CASE("origins/intel-reads-into-a-mapped-pointer", required::kMappedRegions,
     "A non-blocking read may go into the mapping of another buffer, which holds the data after the unmap.") {
  const Session session;
  std::vector<int> data(1 << 18);
  std::iota(data.begin(), data.end(), 1);
  const Memory source = session.buffer_of(data);
  const size_t bytes = size_of(source);
  const Memory pinned = session.buffer(bytes, CL_MEM_ALLOC_HOST_PTR);

  void* mapping = map(session.queue, pinned, CL_MAP_WRITE, 0, bytes);
  const Event transfer = start_read(session.queue, source, mapping);
  wait(unmap(session.queue, pinned, mapping));
  expect_code(status_of(transfer), CL_COMPLETE, "the read");

  // By way of a copy, so that the device's view is what gets checked.
  const Memory result = session.buffer(bytes);
  copy(session.queue, pinned, result);
  expect_each(read(session.queue, result), [](size_t i) { return i + 1; }, "the mapped buffer");
}

}  // namespace
}  // namespace refcl::conformance
