# The DMA example.

$(foreach board,$(BOARDS),$(eval $(call program,$(board),dma,examples/dma/main.c)))

.PHONY: dma check-dma
dma: run-$(BOARD)-dma ## Run the example that reads a DMA ring buffer, on BOARD

check-dma: build/m4/dma.elf
	@$(m4.run) $< | diff tests/fixtures/dma_example.txt -
CHECKS += check-dma
