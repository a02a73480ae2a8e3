# The host's tools, against live NumPy and PyTorch.

DEBUG_FOLDER := $(or $(CARGO_TARGET_DIR),target)/debug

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
	@rustc --edition 2024 --crate-type cdylib -D warnings -Cstrip=debuginfo -L $(DEBUG_FOLDER)/deps \
	  --extern baretensor=$(DEBUG_FOLDER)/libbaretensor.rlib $< -o $@

.PHONY: check-exchange
check-exchange: build/host/libbridge.so setup-oracle
	@$(PYTHON) -B tests/exchange/live.py $<
CHECKS += check-exchange

.PHONY: weight-fixtures
weight-fixtures: setup-oracle ## Regenerate the files of weights that NumPy and PyTorch write for the tests
	$(PYTHON) -B scripts/oracle/exchange.py
	$(PYTHON) -B scripts/oracle/weight_files.py

# The example that goes from PyTorch to firmware and back.

FROM_PYTORCH := examples/from-pytorch

build/from-pytorch/trained.safetensors: $(FROM_PYTORCH)/train.py $(FROM_PYTORCH)/network.py | setup-oracle
	@mkdir -p $(@D)
	@$(PYTHON) -B $< $@

build/from-pytorch/trained.h: build/from-pytorch/trained.safetensors $(TOOL)
	@$(TOOL) embed $< -o $@

$(foreach board,$(BOARDS),$(eval $(call program,$(board),from-pytorch,$(FROM_PYTORCH)/main.c \
  examples/digits/digits_data.h build/from-pytorch/trained.h,$(CHECK_FEATURES),-Ibuild/from-pytorch)))

build/from-pytorch/%/adapted.btm: build/%/from-pytorch.elf
	@mkdir -p $(@D)
	@cd $(@D) && $($*.run) $(CURDIR)/$<

.PHONY: from-pytorch check-from-pytorch
CHECKS += check-from-pytorch

from-pytorch: build/from-pytorch/$(BOARD)/adapted.btm setup-oracle ## Take a CNN from PyTorch into firmware on BOARD, adapt it, and bring it back
	@cd $(<D) && for name in adapted logits; do $(TOOL) convert $$name.btm -o $$name.safetensors; done
	@$(PYTHON) -B $(FROM_PYTORCH)/check.py $(<D)/{../trained,adapted,logits}.safetensors

check-from-pytorch: from-pytorch

# The tool's figures for that example's model, on a 32-bit board.

exact-ram.head := --batch 2 --only head --optimizer sgd-momentum

# The header from `embed`, and the totals from `inspect`.
build/exact-ram/%.h: build/from-pytorch/m4/adapted.btm $(TOOL)
	@mkdir -p $(@D)
	@$(TOOL) embed $< $(exact-ram.$*) --name $* -o $@
	@$(TOOL) inspect $< $(exact-ram.$*) | tr -d , | awk -v name=$* '$$1 == "total" { \
	  print "#define " toupper(name) "_PREDICT_TOTAL " $$2; print "#define " toupper(name) "_TRAIN_TOTAL " $$3 }' >>$@

$(eval $(call program,m4,exact-ram,tests/cli/exact_ram.c tests/c/check.h build/exact-ram/whole.h \
  build/exact-ram/head.h,$(CHECK_FEATURES),-Ibuild/exact-ram -DCHECK_BOARD='"m4"'))

.PHONY: check-exact-ram
check-exact-ram: run-m4-exact-ram
CHECKS += check-exact-ram
