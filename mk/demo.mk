# The digits example, and the README's sample.

DIGITS := examples/digits/main.c examples/digits/digits_data.h
$(eval $(call program,$(BOARD),digits,$(DIGITS),$(FEATURES)))

.PHONY: demo check-demo check-readme
CHECKS += check-demo check-readme

demo: run-$(BOARD)-digits ## Train a network in C firmware, on an emulated BOARD or the host

# Helium sums in another order, so the m55 only has to reach the accuracy, which the program itself checks.
SAME_BITS_BOARDS := host aarch64 m0 m4 rv32

$(foreach board,$(BOARDS) aarch64,$(eval $(call program,$(board),check-digits,$(DIGITS),$(CHECK_FEATURES))))

build/%/digits.log: build/%/check-digits.elf
	@$($*.run) $< >$@ || { cat $@; exit 1; }

check-demo: $(foreach board,$(SAME_BITS_BOARDS) m55,build/$(board)/digits.log)
	@grep -e accuracy -e hash $^
	@for board in $(SAME_BITS_BOARDS); do \
	  diff <(grep hash build/host/digits.log) <(grep hash build/$$board/digits.log); done
	@echo "the same weights on: $(SAME_BITS_BOARDS)"

build/readme.c: README.md
	@mkdir -p $(@D)
	@awk '/^```/ && inside { exit } inside; /^```c$$/ { inside = 1 }' $< >$@

$(foreach board,host m4,$(eval $(call program,$(board),readme,build/readme.c,$(CHECK_FEATURES))))

check-readme: run-host-readme run-m4-readme
