# Each board's int8 kernels, on seeded layers.

# The checks share one build of the tests.
INT8_TEST_FEATURES ?= std,heap

build/int8/%/trials.h: FORCE setup-host
	@INT8_BOARD=$* cargo test --quiet --features $(INT8_TEST_FEATURES) --test int8 -- --ignored write_firmware >/dev/null

$(foreach board,$(BOARDS),$(eval $(call program,$(board),int8,tests/int8/boards.c tests/c/check.h \
  build/int8/$(board)/trials.h,$(CHECK_FEATURES),-O1 -Ibuild/int8/$(board) -DCHECK_BOARD='"$(board)"' \
  $(if $(filter m55,$(board)),-Tboards/an547-ddr.ld -Tpicolibc.ld) \
  $(if $(filter host,$(board)),$(SANITIZERS)))))

.PHONY: check-int8
check-int8: $(BOARDS:%=run-%-int8)
CHECKS += check-int8
