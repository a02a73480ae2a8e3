# The host's tools, against live NumPy and PyTorch.

DEBUG_FOLDER := $(or $(CARGO_TARGET_DIR),target)/debug
# rustc's options for the library that `host-tools` builds.
HOST_RLIB := -L $(abspath $(DEBUG_FOLDER))/deps --extern baretensor=$(abspath $(DEBUG_FOLDER))/libbaretensor.rlib

# Naming a test brings in the dev-dependencies' features, so this shares the build of `cargo test`.
.PHONY: host-tools
host-tools: setup-host
	@[ -f $(TOOL) ] || echo "building the command-line tool"
	@cargo build --quiet --features std,heap --lib --bins --test exchange

# A copy, which other builds do not replace, and whose time stamp changes only with its contents.
$(TOOL): host-tools
	@mkdir -p $(@D)
	@cmp -s $(DEBUG_FOLDER)/baretensor $@ || { cp $(DEBUG_FOLDER)/baretensor $@.$$$$ && mv $@.$$$$ $@; }

build/host/libbridge.so: tests/exchange/bridge.rs host-tools
	@mkdir -p $(@D)
	@rustc --edition 2024 --crate-type cdylib -D warnings -Cstrip=debuginfo $(HOST_RLIB) $< -o $@

.PHONY: check-exchange
check-exchange: build/host/libbridge.so setup-oracle
	@$(PYTHON) -B tests/exchange/live.py $<
CHECKS += check-exchange

.PHONY: weight-fixtures
weight-fixtures: setup-oracle ## Regenerate the files of weights that NumPy and PyTorch write for the tests
	$(PYTHON) -B scripts/oracle/exchange.py
	$(PYTHON) -B scripts/oracle/weight_files.py

# The tool's figures for a model with a batch norm, on a 32-bit board.

build/exact-ram/model.btm: $(TOOL)
	@mkdir -p $(@D)
	@cargo test --quiet --features std,heap --test cli -- --ignored write_exact_ram_model >/dev/null

exact-ram.head := --batch 2 --only head --optimizer sgd-momentum

# The header from `embed`, and the totals from `inspect`.
build/exact-ram/%.h: build/exact-ram/model.btm $(TOOL)
	@mkdir -p $(@D)
	@$(TOOL) embed $< $(exact-ram.$*) --name $* -o $@
	@$(TOOL) inspect $< $(exact-ram.$*) | tr -d , | awk -v name=$* '$$1 == "total" { \
	  print "#define " toupper(name) "_PREDICT_TOTAL " $$2; print "#define " toupper(name) "_TRAIN_TOTAL " $$3 }' >>$@

$(eval $(call program,m4,exact-ram,tests/cli/exact_ram.c tests/c/check.h build/exact-ram/whole.h \
  build/exact-ram/head.h,$(CHECK_FEATURES),-Ibuild/exact-ram -DCHECK_BOARD='"m4"'))

.PHONY: check-exact-ram
check-exact-ram: run-m4-exact-ram
CHECKS += check-exact-ram
