// The threads that all contexts of a process share. They come with the first context and stay until exit.
#pragma once

#include "runtime/exec/dispatcher.hpp"
#include "runtime/exec/workers.hpp"

namespace refcl {

class Prefaulter;
class Schedule;

struct Engine {
  // This process's engine, which the first call starts with `threads` workers. A forked child starts its own.
  static Engine& start(unsigned threads, Schedule* (*start_schedule)());

  Workers* workers = nullptr;
  Prefaulter* prefaulter = nullptr;  // null if there is only one thread
  Schedule* schedule = nullptr;      // null under `fast`
  unsigned threads = 0;
  Dispatcher callbacks{"refcl-callback"};
  // Native kernels are the application's code too, but they are commands: no callback waits behind one.
  Dispatcher native_kernels{"refcl-native"};
};

}  // namespace refcl
