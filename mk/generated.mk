# The C and the Rust that `baretensor compile` writes, used as firmware uses them.

GENERATED := build/generated

$(GENERATED)/models.stamp: tests/generated/models.rs tests/cli/models.rs $(TOOL)
	@mkdir -p $(GENERATED)/models
	@rustc --edition 2024 -D warnings -Cstrip=debuginfo $(HOST_RLIB) $< -o $(GENERATED)/write-models
	@cd $(GENERATED)/models && ../write-models
	@touch $@

# Each compiled model's file, and its options.
generated.net := classifier --train --no-passes
generated.fused := classifier --train
generated.head := classifier --only head
generated.retrained := retrained --train
generated.retrained_head := retrained --only head
generated.wider := wider --train
generated.cnn := cnn --train
generated.deep := deep --train
generated.cell := cell
generated.pair := pair
generated.bad_weight := pair
generated.bad_kernel := pair
# Edits to the C: the first weight becomes 2, and a layer loses its activation.
generated.bad_weight.edit := 0,/^    0x[0-9a-f]*/s//    0x40000000/
generated.bad_kernel.edit := s/kernel_product_relu/kernel_product/

generate = $(TOOL) compile $(GENERATED)/models/$(firstword $(generated.$*)).btm $(wordlist 2,9,$(generated.$*)) \
  --name $* --board m4 --self-test -o $(@D)

$(GENERATED)/c/%.c: $(GENERATED)/models.stamp mk/generated.mk
	@mkdir -p $(@D)
	@$(generate) >$(@D)/$*.report
	@$(if $(generated.$*.edit),sed -i '$(generated.$*.edit)' $@)

$(GENERATED)/rust/%.rs: $(GENERATED)/models.stamp mk/generated.mk
	@$(generate) --rust >/dev/null

# The C API, on every board.

generated_c = $(1:%=$(GENERATED)/c/%.c) tests/generated/data.h tests/c/check.h
API_MODELS := net fused head retrained retrained_head wider cnn cell pair bad_weight bad_kernel

# The RAM that `compile` printed for each.
$(GENERATED)/c/printed.h: $(call generated_c,$(API_MODELS))
	@for name in $(API_MODELS); do \
	  tr -d , <$(@D)/$$name.report | awk -v name=$$name '$$1 == "RAM" { print "#define " name "_RAM " $$2 }'; done >$@

$(GENERATED)/c/classifier_file.h: $(GENERATED)/models.stamp
	@mkdir -p $(@D)
	@$(TOOL) embed $(GENERATED)/models/classifier.btm -o $@

$(foreach board,$(BOARDS),$(eval $(call program,$(board),generated-api,tests/generated/api.c \
  $(call generated_c,$(API_MODELS)) $(GENERATED)/c/printed.h $(GENERATED)/c/classifier_file.h,$(CHECK_FEATURES), \
  -I$(GENERATED)/c -DCHECK_BOARD='"$(board)"' $(if $(filter host,$(board)),$(SANITIZERS)))))
$(eval $(call program,m4,generated-stack,tests/generated/stack.c $(call generated_c,fused head cnn deep),$(CHECK_FEATURES), \
  -I$(GENERATED)/c -DCHECK_BOARD='"m4"'))

# The Rust API, on the host, and on the m4 with link-time optimisation.

RUST_CHECKS := $(GENERATED)/rust/lib.rs
$(RUST_CHECKS): tests/generated/rust/lib.rs $(foreach name,cell fused wider pair,$(GENERATED)/rust/$(name).rs)
	@cp $< $@

# $(call rust_checks,BOARD,CARGO OPTIONS,RUSTC OPTIONS,OUTPUT): builds the crate that holds the models, under Clippy,
# and then the program in the first prerequisite.
define rust_checks
	@mkdir -p $(GENERATED)/rust/$1
	@tests/generated/rust/externs $2 >$(GENERATED)/rust/$1/externs
	@clippy-driver --edition 2021 -D warnings @$(GENERATED)/rust/$1/externs $3 --crate-type lib --crate-name checks \
	  $(RUST_CHECKS) --out-dir $(GENERATED)/rust/$1
	@clippy-driver --edition 2024 -D warnings @$(GENERATED)/rust/$1/externs $3 -Cstrip=debuginfo \
	  --extern checks=$(GENERATED)/rust/$1/libchecks.rlib $< $4
endef

build/host/generated-rust.elf: tests/generated/rust/host.rs $(RUST_CHECKS) | setup-rust-lints
	$(call rust_checks,host,--features std$(comma)heap --lib --bins --test exchange,,-o $@)

build/m4/generated-rust.elf: tests/generated/rust/firmware.rs $(RUST_CHECKS) | setup-rust-lints setup-m4
	$(call rust_checks,m4,--lib --profile firmware --target $(m4.target),--target $(m4.target) -Copt-level=s, \
	  -Clto --crate-type staticlib -o $(GENERATED)/rust/m4/firmware.a)
	@$(m4.cc) $(GENERATED)/rust/m4/firmware.a $(m4.ldflags) -z noexecstack -Wl,--defsym=__stack_size=256K -o $@

# Each program prints a digest of the same work. Helium has its own bits.
generated_logs = $(foreach board,$1,$(GENERATED)/$(board)-$2.log)
$(GENERATED)/%.log: FORCE
	@$($(firstword $(subst -, ,$*)).run) $(filter %.elf,$^) | tee $@
$(foreach board,$(BOARDS),$(foreach program,api rust, \
  $(eval $(call generated_logs,$(board),$(program)): build/$(board)/generated-$(program).elf)))

define same_bits
	@[ "$$(grep -h '^bits: ' $1 | uniq -c | awk '{ print $$1 }')" = $(words $1) ] || { grep '^bits: ' $1; exit 1; }
endef

.PHONY: check-generated-c check-generated-rust check-generated-sources
CHECKS += check-generated-c check-generated-rust check-generated-sources

check-generated-c: $(call generated_logs,$(BOARDS),api) run-m4-generated-stack
	$(call same_bits,$(call generated_logs,$(filter-out m55,$(BOARDS)),api))

check-generated-rust: $(call generated_logs,host,api) $(call generated_logs,host m4,rust)
	$(call same_bits,$^)

check-generated-sources: $(GENERATED)/models.stamp $(call archive,host,$(CHECK_FEATURES)) setup-clang setup-c++ \
  setup-arm-c++ setup-rust-lints
	@tests/generated/sources $(TOOL) $(GENERATED)/models $(call archive,host,$(CHECK_FEATURES)) $(DEBUG_FOLDER) '$(m4.cc)'
