# Each fuzz/*.c is a libFuzzer target, linked with a build of the library that has AddressSanitizer, coverage
# counters, debug assertions and overflow checks.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/*.c)))
FUZZ_SECONDS ?= 300
FUZZ_TRIPLE = $(shell rustc -vV | sed -n 's/^host: //p')
FUZZ_RUSTFLAGS := -Zsanitizer=address -Zexternal-clangrt -Cpasses=sancov-module \
  $(addprefix -Cllvm-args=-sanitizer-coverage-,level=3 inline-8bit-counters pc-table trace-compares)

# Sanitizers are not a stable option of rustc, so this build, and no other, unlocks them.
build/fuzz/instrumented.a: FORCE setup-host
	@mkdir -p $(@D)
	@RUSTC_BOOTSTRAP=1 RUSTFLAGS='$(FUZZ_RUSTFLAGS)' cargo build --quiet -p baretensor-staticlib --profile fuzz \
	  --target $(FUZZ_TRIPLE)
	@cmp -s {target/$(FUZZ_TRIPLE)/fuzz/libbaretensor_staticlib.a,$@} || cp {target/$(FUZZ_TRIPLE)/fuzz/libbaretensor_staticlib.a,$@}

build/fuzz/%.elf: fuzz/%.c $(wildcard fuzz/*.h) include/baretensor.h build/fuzz/instrumented.a | setup-libfuzzer
	@clang -O1 -g $(WARNINGS) -Iinclude -fsanitize=fuzzer,address $< build/fuzz/instrumented.a -Wl,--gc-sections -o $@

# $(call fuzz,FLAGS): inputs that break something are written to build/fuzz/TARGET-crash-HASH.
fuzz = $< -artifact_prefix=build/fuzz/$*- -timeout=20 -len_control=0 -max_len=2048 $1 >build/fuzz/$*.log 2>&1 || \
  { tail -n 60 build/fuzz/$*.log; exit 1; }; echo "fuzz $*: $$(grep DONE build/fuzz/$*.log)"

fuzz-%: build/fuzz/%.elf
	@mkdir -p build/fuzz/corpus/$*
	@$(call fuzz,-max_total_time=$(FUZZ_SECONDS) build/fuzz/corpus/$*)

replay-%: build/fuzz/%.elf
	@rm -rf build/fuzz/replay/$* && mkdir -p build/fuzz/replay/$*
	@$(call fuzz,-seed=1 -runs=1500 build/fuzz/replay/$*)

.PHONY: fuzz check-fuzz
CHECKS += check-fuzz

fuzz: $(FUZZ_TARGETS:%=fuzz-%) ## Run each fuzz target under AddressSanitizer [FUZZ_SECONDS=300] [FUZZ_TARGETS=..]
check-fuzz: $(FUZZ_TARGETS:%=replay-%)
