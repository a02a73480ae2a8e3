# What the last release's Rust programs need of today's crate. `cargo test` runs the rest of tests/release.

.PHONY: check-release check-release-names
CHECKS += check-release check-release-names

# The release's firmware example, in today's package so that it shares that build. The folder is as deep as the
# example's, which keeps the path to the crate right.
check-release: setup-m4
	@mkdir -p build/release-firmware/src
	@cp -Rp examples/rust-firmware/{Cargo.lock,memory.x,.cargo} build/release-firmware
	@cp -p tests/release/firmware.rs build/release-firmware/src/main.rs
	@sed 's/^name = .*/name = "release-firmware"/' examples/rust-firmware/Cargo.toml >build/release-firmware/Cargo.toml
	@cd build/release-firmware && cargo build --quiet --release --target-dir $(CURDIR)/target
	@$(m4.run) target/$(m4.target)/release/release-firmware >/dev/null
	@echo "the release's firmware example builds and learns"

# Each name becomes a link in a crate's documentation, which rustdoc must resolve.
check-release-names: host-tools
	@mkdir -p build/release-names
	@awk '!/^#/ { for (at = 2; at <= NF; at++) print "//! [" $$1 "::" $$at "]\n//!" }' tests/release/names.txt \
	  >build/release-names/names.rs
	@echo 'extern crate baretensor;' >>build/release-names/names.rs
	@rustdoc --edition 2024 -D warnings $(HOST_RLIB) build/release-names/names.rs -o build/release-names
	@echo "every public name of the release is still there"
