"""Benchmarks, one a file. scripts/bench runs each with the build folder as its argument."""
