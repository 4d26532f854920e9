// The schedules other than `fast`. Each starts a thread, and lasts as long as the process.
#pragma once

#include <cstdint>

#include "runtime/core/context/schedule.hpp"

namespace refcl {

// Starts nothing that was not flushed, and flushed work only at the next wait or status query, or after a delay.
Schedule* start_lazy_schedule();

// As `fast`, except that commands which use the application's memory behind its back start as late as under `lazy`.
// A program that changes or frees that memory too early has then done so on every run, and not in mid-command.
Schedule* start_late_host_access_schedule();

// One command at a time, the oldest of those that are ready first.
Schedule* start_serial_schedule();

// One command at a time, with every freedom decided by the seed.
Schedule* start_random_schedule(std::uint64_t seed);

}  // namespace refcl
