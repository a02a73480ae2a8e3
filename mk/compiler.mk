# Seeded random models as generated C: one firmware a board, against the host's results.

# The test also writes the models, which this header includes. It shares the build of `cargo test`.
build/compiler/trials.h: FORCE setup-host
	@rm -rf $(@D)
	@cargo test --quiet --features std,heap --test compiler -- --ignored boards::write_firmware

$(foreach board,$(BOARDS),$(eval $(call program,$(board),compiler,tests/compiler/boards.c tests/c/check.h \
  build/compiler/trials.h,$(CHECK_FEATURES),-Ibuild/compiler -DCHECK_BOARD='"$(board)"' \
  $(if $(filter host,$(board)),$(SANITIZERS)) $(if $(filter m55,$(board)),-Tboards/an547-ddr.ld -Tpicolibc.ld))))

.PHONY: check-compiler
check-compiler: $(BOARDS:%=run-%-compiler)
CHECKS += check-compiler
