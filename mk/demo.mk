# The digits example.

DIGITS := examples/digits/main.c examples/digits/digits_data.h
$(eval $(call program,$(BOARD),digits,$(DIGITS),$(FEATURES)))

.PHONY: demo check-demo
CHECKS += check-demo

demo: run-$(BOARD)-digits ## Train a network in C firmware, on an emulated BOARD or the host

# Emulating soft float is slow, so those boards take a short run.
$(foreach board,$(BOARDS) aarch64, \
  $(eval $(call program,$(board),digits-whole,$(DIGITS),$(CHECK_FEATURES))) \
  $(eval $(call program,$(board),digits-short,$(DIGITS),$(CHECK_FEATURES),-DEPOCHS=2 -DREQUIRED_PERCENT=80)))

WHOLE_RUNS := $(foreach board,host aarch64 m4,build/$(board)/digits-whole.log)
SHORT_RUNS := $(foreach board,host m0 m4 rv32,build/$(board)/digits-short.log)
# Helium sums in another order, so the m55 only has to reach the accuracy, which the program itself checks.
HELIUM_RUN := build/m55/digits-whole.log

$(WHOLE_RUNS) $(SHORT_RUNS) $(HELIUM_RUN): %.log: %.elf
	@$($(notdir $(@D)).run) $< >$@ || { cat $@; exit 1; }

check-demo: $(WHOLE_RUNS) $(SHORT_RUNS) $(HELIUM_RUN)
	@grep -e accuracy -e hash $^
	@for runs in '$(WHOLE_RUNS)' '$(SHORT_RUNS)'; do \
	  [ $$(grep -h hash $$runs | sort -u | wc -l) = 1 ] || { echo "the weights differ in: $$runs"; exit 1; }; done
	@echo "the same weights on: host aarch64 m0 m4 rv32"
