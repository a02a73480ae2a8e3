# The DMA example.

$(foreach board,$(BOARDS),$(eval $(call program,$(board),dma,examples/dma/main.c)))

.PHONY: dma check-dma
dma: run-$(BOARD)-dma ## Run the example that learns normal vibration from a DMA ring buffer, on BOARD

# It fails on a false or a missed alarm.
check-dma: run-m4-dma
CHECKS += check-dma
