# The C++ layer, the Rust firmware example, and calls from an interrupt.

CPP_TEST := tests/cpp/layer.cpp tests/c/check.h
$(eval $(call program,m4,cpp-example,examples/cpp/main.cpp))
$(eval $(call program,host,cpp-example,examples/cpp/main.cpp,$(CHECK_FEATURES)))
$(eval $(call program,host,cpp-layer,$(CPP_TEST),$(CHECK_FEATURES),$(SANITIZERS)))
$(eval $(call program,m4,cpp-layer,$(CPP_TEST),,-DCHECK_BOARD='"m4"'))
build/host/cpp-example.elf build/host/cpp-layer.elf: | setup-c++
build/m4/cpp-example.elf build/m4/cpp-layer.elf: | setup-arm-c++

$(eval $(call program,m4,interrupt,tests/interrupt/main.c tests/c/check.h,,-DCHECK_BOARD='"m4"'))

.PHONY: example-cpp check-cpp check-interrupt example-rust check-rust-firmware
CHECKS += check-cpp check-interrupt check-rust-firmware

example-cpp: run-m4-cpp-example ## Run the C++ firmware example on the emulated m4

check-cpp: example-cpp run-host-cpp-example run-host-cpp-layer run-m4-cpp-layer setup-clang
	clang++ -std=c++17 -fno-exceptions -fno-rtti $(WARNINGS) -pedantic -Iinclude -fsyntax-only tests/cpp/layer.cpp
	@if $(m4.tools)nm -C build/m4/cpp-example.elf | grep -E 'malloc|operator new|__cxa_throw|typeinfo'; then \
	  echo "the C++ example links a heap, exceptions or RTTI"; exit 1; fi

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
