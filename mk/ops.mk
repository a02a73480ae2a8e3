# What follows from the op table, and the order of the source folders.

.PHONY: ops check-ops check-layers
CHECKS += check-ops check-layers

ops: setup-rust-lints setup-cbindgen ## Regenerate what follows from src/ops/table.toml, and the header
	@python3 -B scripts/ops/generate.py
	@scripts/header

check-ops: setup-rust-lints setup-cbindgen
	@python3 -B scripts/ops/generate.py --check

check-layers: setup-cbindgen
	@python3 -B scripts/layers.py
