# Formatting, lints, every feature set, the API documentation, and the Rust tests.

# $(call sources,PATTERN): the project's own files with such a name.
sources = $(patsubst ./%,%,$(shell find . \( -name target -o -name build -o -name '.?*' \) -prune -o -name '$1' -print))
# Packages outside the workspace: benchmarks, examples and consumers.
SIDE_PACKAGES = $(filter-out ./ python/ staticlib/,$(dir $(call sources,Cargo.toml)))
# Clippy and rustdoc have a folder of their own, so that they need not wait for the dev profile's builds.
LINT_FOLDER := --target-dir $(CURDIR)/target/clippy
CLIPPY := cargo clippy --quiet $(LINT_FOLDER)
# The Python module would turn on the feature `host` for the rest.
LIBRARY := --workspace --exclude baretensor-python
DENY := -- -D warnings
# All but defmt, which the boards cover. On the host its macros would have wgpu checked a second time.
HOST_FEATURES := std,heap,portable,wgpu-31

.PHONY: check-format check-clippy check-python check-docs check-rust
CHECKS += check-format check-clippy check-python check-docs check-rust

check-format: setup-rust-lints
	@rustfmt --check --edition 2024 $(call sources,*.rs)

# $(call clippy_board,BOARD,FEATURES): the library as that board's archive is compiled.
define clippy_board
	RUSTFLAGS='$(if $($1.cpu),-Ctarget-cpu=$($1.cpu))' $(CLIPPY) $(LIBRARY) --target $($1.target) --features '$2' $(DENY)

endef

# A package that names a bare-metal target in its own .cargo/config.toml has no test harness to check.
define clippy_side_package
	cd $1 && $(CLIPPY) $(if $(wildcard $1.cargo/config.toml),,--all-targets) $(DENY)

endef

# The Python module's run also takes the library with only the feature `host`.
check-clippy: setup-rust-lints $(FIRMWARE_BOARDS:%=setup-%)
	$(CLIPPY) $(LIBRARY) --all-targets $(DENY)
	$(CLIPPY) $(LIBRARY) --all-targets --features $(HOST_FEATURES) $(DENY)
	$(CLIPPY) --features std $(DENY)
	$(CLIPPY) --features gpu $(DENY)
	PYO3_NO_PYTHON=1 PYO3_BUILD_EXTENSION_MODULE=1 $(CLIPPY) -p baretensor-python $(DENY)
	$(foreach board,$(FIRMWARE_BOARDS),$(call clippy_board,$(board),heap defmt))
	$(call clippy_board,m4,)
	$(call clippy_board,m4,heap)
	$(call clippy_board,m4,defmt)
	$(call clippy_board,m55,portable)
	$(foreach package,$(SIDE_PACKAGES),$(call clippy_side_package,$(package)))

# Scripts import their neighbours, so mypy takes one folder at a time.
check-python: setup-oracle
	@$(PYTHON) -m ruff check --quiet $(call sources,*.py)
	@for folder in $(sort $(dir $(call sources,*.py))); do $(PYTHON) -m mypy --no-error-summary $$folder*.py; done

check-docs: setup-host
	RUSTDOCFLAGS='-D warnings' cargo doc --quiet $(LINT_FOLDER) --no-deps --lib --features $(HOST_FEATURES)

check-rust: setup-host setup-c++ setup-vulkan
	cargo test --features std,heap --no-fail-fast
