"""The benchmark: refcl beside other drivers, with every result checked. See docs/benchmark.md."""
