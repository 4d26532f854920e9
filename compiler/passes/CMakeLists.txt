refcl_add_library(refcl_passes
  SOURCES barriers.cpp bind_work_item.cpp cut_regions.cpp define_arithmetic.cpp drop_assumptions.cpp inline_calls.cpp
          item_function.cpp loop_over_items.cpp lower_handles.cpp lower_printf.cpp optimizer.cpp pipeline.cpp
          place_local_variables.cpp place_private_variables.cpp program_variables.cpp remove_traps.cpp retarget.cpp
          promote_scalars.cpp split_long_blocks.cpp uniformity.cpp vary.cpp withdraw_promises.cpp wrap_kernel.cpp
          build_regions.cpp keep_loads_masked.cpp loop_over_tiles.cpp lower_local_atomics.cpp narrow_sums.cpp
          region_code.cpp shapes_at_barriers.cpp specialize.cpp
  USES refcl_instrumentation refcl_library refcl_vectorizer refcl_llvm)
