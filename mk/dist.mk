# Prebuilt archives for teams that have no Rust, and the projects that use the library from outside.

DIST := baretensor-$(VERSION)
DIST_BOARDS := host $(PREBUILT_BOARDS)
# What lies beside the boards' folders.
DIST_FILES := LICENSE-* docs/firmware.md include
# The checks use Cargo's dev profile, which builds several times sooner.
WHEEL_PROFILE ?= release

# $(call dist_board,BOARD): one install prefix, laid out as `cmake --install` lays it out.
define dist_board
	@mkdir -p build/dist/$(DIST)/$1/lib/{cmake/baretensor,pkgconfig}
	@cp -R include build/dist/$(DIST)/$1/
	@cp $(call archive,$1,$(FEATURES)) build/dist/$(DIST)/$1/lib/
	@cp cmake/baretensor{Archive,Model,Target}.cmake build/dist/$(DIST)/$1/lib/cmake/baretensor/
	@for file in cmake/baretensor/baretensorConfig{,Version}.cmake pkgconfig/baretensor.pc; do \
	  sed 's/@VERSION@/$(VERSION)/; s/@RUST_TARGET@/$(or $($1.target),host)/; s/@RUST_CPU@/$($1.cpu)/; s/@RUST_CPU_FEATURES@/$($1.cpu-features)/' \
	    cmake/$${file##*/}.in | sed 's/@LINK_FLAGS@/-Wl,--gc-sections$(if $($1.target),, $(host.ldflags))/' \
	    >build/dist/$(DIST)/$1/lib/$$file; done

endef

.PHONY: dist dist-folder dist-tarball dist-wheel check-consumers
CHECKS += check-consumers

dist: dist-tarball dist-wheel ## Write the prebuilt archives into build/dist: a tarball, a wheel and an Arduino library

dist-folder: $(foreach board,$(DIST_BOARDS),$(call archive,$(board),$(FEATURES)))
	@rm -rf build/dist
	$(foreach board,$(DIST_BOARDS),$(call dist_board,$(board)))
	@cp -R $(DIST_FILES) build/dist/$(DIST)/
	@python3 -B scripts/notices.py '$(FEATURES)' >build/dist/$(DIST)/THIRD-PARTY-LICENSES

dist-tarball: dist-folder
	@tar -czf build/dist/$(DIST).tar.gz -C build/dist $(DIST)
	@echo "wrote build/dist/$(DIST).tar.gz"

dist-wheel: dist-folder setup-maturin
	@$(PYTHON) -B scripts/build_wheel.py build/dist/$(DIST) build/dist --with-host --profile $(WHEEL_PROFILE)
	@echo "wrote" build/dist/*.whl

# $(call c_library,BOARD): newlib-nano, as most Arm firmware has. Debian has only picolibc for RISC-V.
c_library = $(if $(filter $(ARM_BOARDS),$1),--specs=nano.specs --specs=rdimon.specs -nostartfiles \
  $(call memory_map,$($1.memory)) -T$(CURDIR)/tests/prebuilt/memory.ld $(CURDIR)/tests/prebuilt/start.c,\
  $(if $($1.target),--specs=picolibc.specs $($1.ldflags)))

check-consumers: setup-cmake setup-clang setup-arm-newlib setup-m4 setup-rv32 $(TOOL)
	@tests/consumers/flags
	@make --no-print-directory -j2 dist FEATURES=$(CHECK_FEATURES) WHEEL_PROFILE=dev
	@tests/consumers/run build/dist/$(DIST).tar.gz '$(m4.run)' '$(m4.cc)' '$(m4.ldflags)' $(TOOL)
	@$(check_packages)
	@tests/prebuilt/run $(PYTHON) build/dist/*.whl $(foreach board,host $(PREBUILT_BOARDS), \
	  '$(board)|$($(board).tools)|$($(board).arch)|$(call c_library,$(board))|$($(board).run)')
