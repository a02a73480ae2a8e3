# The host's tools, against live NumPy and PyTorch.

# Naming a test brings in the dev-dependencies' features, so this shares the build of `cargo test`.
.PHONY: host-tools
host-tools: setup-host
	@cargo build --quiet --features std,heap --lib --bins --test exchange

build/host/libbridge.so: tests/exchange/bridge.rs host-tools
	@mkdir -p $(@D)
	@rustc --edition 2024 --crate-type cdylib -D warnings -Cstrip=debuginfo -L target/debug/deps \
	  --extern baretensor=target/debug/libbaretensor.rlib $< -o $@

.PHONY: check-exchange
check-exchange: build/host/libbridge.so setup-oracle
	@$(PYTHON) -B tests/exchange/live.py $<
CHECKS += check-exchange
