# The Rust firmware example, and calls from an interrupt.

$(eval $(call program,m4,interrupt,tests/interrupt/main.c tests/c/check.h,,-DCHECK_BOARD='"m4"'))

.PHONY: check-interrupt example-rust check-rust-firmware
CHECKS += check-interrupt check-rust-firmware

check-interrupt: run-m4-interrupt

# Later releases print the same log, but take four times as long to build.
DEFMT_PRINT := defmt-print@0.3.12
RUST_FIRMWARE := target/$(m4.target)/release/rust-firmware

build/m4/rust-firmware.log: setup-m4 setup-crate\:$(DEFMT_PRINT)
	@mkdir -p $(@D)
	@cd examples/rust-firmware && cargo build --quiet --release --target-dir $(CURDIR)/target
	@$(m4.run) $(RUST_FIRMWARE) | $(CACHE)/$(subst @,-,$(DEFMT_PRINT))/bin/defmt-print -e $(RUST_FIRMWARE) >$@

example-rust: build/m4/rust-firmware.log ## Run the Rust firmware example on the emulated m4, and decode its log
	@grep -v TRACE $<
	@echo "$< also has a trace of every node"

check-rust-firmware: example-rust
	@for line in 'run of node' 'bce_with_logits' 'step 100: loss' 'gives Some(Batch)' '4 of 4 right'; do \
	  grep -qF "$$line" build/m4/rust-firmware.log || { echo "the log lacks: $$line"; exit 1; }; done
