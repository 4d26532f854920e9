// The running work-group as kernels see it. Both C++ and the built-in library's OpenCL C include this.
#pragma once

// `unsigned long` has 64 bits in both languages. Nothing here changes while a work-item runs.
struct refcl_group {
  unsigned long global_offset[3];
  unsigned long global_size[3];
  unsigned long enqueued_local_size[3];
  unsigned long group_count[3];
  unsigned long work_dim;
  unsigned long capacity;  // work-items in a group of the enqueued size

  unsigned long id[3];
  unsigned long local_size[3];
  unsigned long first_global_id[3];

  // Addresses, in rising order. Local memory is all from `local_variables` to `local_end`, inclusive.
  unsigned long local_variables;
  unsigned long local_arguments;
  unsigned long local_end;
  unsigned long exchange_slots;  // for collective functions: see sub_group_slots.hpp
  unsigned long next_regions;    // a uint for each work-item: see region.hpp
  unsigned long private_memory;  // the private variables that are not on the stack
  unsigned long private_end;

  // Addresses around the private variables that are on the stack.
  unsigned long stack_begin;
  unsigned long stack_end;

  unsigned long output;  // the address of the abi::Output

  // Only for an instrumented kernel: the addresses of its checker or screen, and of the checker's objects.
  unsigned long checker;
  unsigned long checked_objects;
};
