# The manual's samples and links. docs/testing.md says how a page marks a sample.

.PHONY: check-manual
CHECKS += check-manual

manual_tools = $2_C='$($1.cc)' $2_CPP='$($1.cxx)' $2_LINK='$(CURDIR)/$(call archive,$1,$(CHECK_FEATURES)) $($1.ldflags)'

check-manual: $(TOOL) $(foreach board,host m4,$(call archive,$(board),$(CHECK_FEATURES))) setup-c++ setup-arm-c++ setup-cmake
	@cd tests/manual && python3 -B -m unittest --quiet
	@TOOL=$(TOOL) $(call manual_tools,host,HOST) $(call manual_tools,m4,M4) M4_RUN='$(m4.run)' \
	  RUST_LINK='$(HOST_RLIB)' python3 -B tests/manual/check.py $(SAMPLE)
