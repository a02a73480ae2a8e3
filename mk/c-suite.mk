# Each tests/c/*.c is a program that runs on every board, and on the host under ASan and UBSan.

C_TESTS := $(basename $(notdir $(wildcard tests/c/*.c)))

$(foreach board,host $(PREBUILT_BOARDS) aarch64,$(foreach name,$(C_TESTS),$(eval $(call program,$(board),test-$(name), \
  tests/c/$(name).c $(wildcard tests/c/*.h tests/fixtures/*.h),$(CHECK_FEATURES), \
  -DCHECK_BOARD='"$(board)"' $(if $(filter host,$(board)),$(SANITIZERS))))))

$(foreach board,host $(PREBUILT_BOARDS) aarch64,$(eval check-c-$(board): $(C_TESTS:%=run-$(board)-test-%)))

.PHONY: check-c $(addprefix check-c-,host $(PREBUILT_BOARDS) aarch64)
check-c: $(BOARDS:%=check-c-%) check-c-aarch64 $(addprefix run-m4-softfp-test-,kernels spatial quantized)
CHECKS += check-c
