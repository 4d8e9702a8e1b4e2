# Included by tools/make/bench.mk.

.PHONY: bench-check
bench-check: need-python ## fail if a workload takes 10% more instructions than recorded
	+@$(call bench_build,fast)
	@$(BENCH) check
