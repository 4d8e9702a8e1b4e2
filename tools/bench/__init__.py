"""The host side of the benchmarks. `make help` lists the targets that run it."""
