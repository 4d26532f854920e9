refcl_add_library(refcl_vectorizer
  SOURCES access_plan.cpp accesses.cpp atomics.cpp choose_tile.cpp control_tree.cpp cost_model.cpp divergence.cpp
          division.cpp each_lane.cpp expose_strides.cpp guards.cpp hidden_runs.cpp interleave.cpp leaves.cpp
          linearize.cpp merge_neighbours.cpp operations.cpp screen_checks.cpp shape.cpp structure.cpp
          sub_group_calls.cpp tile.cpp unroll_row_walks.cpp variation_hooks.cpp vectorize.cpp wide_code.cpp
          widen_masks.cpp
  USES refcl_ir refcl_llvm)
