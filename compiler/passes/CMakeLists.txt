refcl_add_library(refcl_passes
  SOURCES pipeline.cpp
          semantics/define_arithmetic.cpp semantics/drop_assumptions.cpp semantics/drop_ub_attributes.cpp
          semantics/flush_denormals.cpp semantics/remove_traps.cpp semantics/use_callers_lines.cpp
          lower/bind_work_item.cpp lower/keep_loads_masked.cpp lower/lower_handles.cpp lower/lower_local_atomics.cpp
          lower/lower_half_fma.cpp lower/lower_printf.cpp lower/place_local_variables.cpp lower/program_variables.cpp
          lower/retarget.cpp lower/sink_gather_addresses.cpp lower/skip_idle_atomics.cpp lower/split_long_blocks.cpp
          lower/wrap_kernel.cpp
          optimize/alias_analysis.cpp optimize/expand_shifts.cpp optimize/forward_volatile_copies.cpp
          optimize/inline_calls.cpp optimize/narrow_sums.cpp optimize/optimizer.cpp optimize/promote_scalars.cpp
          optimize/restore_redirections.cpp optimize/specialize.cpp optimize/version_checked_loops.cpp
          optimize/widen_walks.cpp
          regions/barriers.cpp regions/build_regions.cpp regions/cut_regions.cpp regions/loop_over_items.cpp
          regions/loop_over_tiles.cpp regions/place_private_variables.cpp regions/region_code.cpp regions/slots.cpp
          regions/shapes_at_barriers.cpp regions/sub_group_ids.cpp regions/uniformity.cpp
          screen/hoist_access_checks.cpp screen/join_access_checks.cpp screen/lower_tests.cpp screen/merge_checks.cpp
          screen/object_uses.cpp screen/stop_where_unscreenable.cpp
          sub_groups/add_lock_steps.cpp sub_groups/build_sub_group_tiles.cpp sub_groups/lower_sub_group_calls.cpp
          sub_groups/order_waits.cpp sub_groups/source_loop.cpp
  USES refcl_coverage refcl_debug refcl_instrumentation refcl_ir refcl_library refcl_vectorizer refcl_llvm)
