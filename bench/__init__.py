"""The benchmark: refcl beside other drivers, with every result checked. See docs/results/benchmark.md."""
