# Prebuilt archives for teams that have no Rust, and the projects that use the library from outside.

DIST := baretensor-$(VERSION)
DIST_BOARDS := $(BOARDS) m4-softfp

# $(call dist_board,BOARD): one install prefix, laid out as `cmake --install` lays it out.
define dist_board
	@mkdir -p build/dist/$(DIST)/$1/lib/{cmake/baretensor,pkgconfig}
	@cp -R include build/dist/$(DIST)/$1/
	@cp $(call archive,$1,$(FEATURES)) build/dist/$(DIST)/$1/lib/
	@cp cmake/baretensor{Model,Target}.cmake build/dist/$(DIST)/$1/lib/cmake/baretensor/
	@for file in cmake/baretensor/baretensorConfig{,Version}.cmake pkgconfig/baretensor.pc; do \
	  sed 's/@VERSION@/$(VERSION)/; s/@RUST_TARGET@/$(or $($1.target),host)/; s/@RUST_CPU@/$($1.cpu)/; s/@RUST_CPU_FEATURES@//' \
	    cmake/$${file##*/}.in | sed 's/@LINK_FLAGS@/-Wl,--gc-sections$(if $($1.target),, $(host.ldflags))/' \
	    >build/dist/$(DIST)/$1/lib/$$file; done

endef

.PHONY: dist check-consumers
CHECKS += check-consumers

dist: $(foreach board,$(DIST_BOARDS),$(call archive,$(board),$(FEATURES))) ## Write build/dist/baretensor-VERSION.tar.gz: the boards' archives and the headers
	@rm -rf build/dist
	$(foreach board,$(DIST_BOARDS),$(call dist_board,$(board)))
	@cp LICENSE-* docs/firmware.md build/dist/$(DIST)/
	@python3 -B scripts/notices.py '$(FEATURES)' >build/dist/$(DIST)/THIRD-PARTY-LICENSES
	@tar -czf build/dist/$(DIST).tar.gz -C build/dist $(DIST)
	@echo "wrote build/dist/$(DIST).tar.gz"

check-consumers: setup-cmake setup-clang setup-m4 setup-rv32 $(TOOL)
	@tests/consumers/flags
	@make --no-print-directory -j2 dist FEATURES=$(CHECK_FEATURES)
	@tests/consumers/run build/dist/$(DIST).tar.gz '$(m4.run)' '$(m4.cc)' '$(m4.ldflags)' $(TOOL)
