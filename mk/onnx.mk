# ONNX models against their exporters' results, and ONNX's own tests.

.PHONY: onnx-fixtures check-onnx
CHECKS += check-onnx

onnx-fixtures: setup-onnx-exporters $(TOOL) ## Export the ONNX fixtures again, and check the whole of MobileNetV3
	$(PYTHON) -B scripts/oracle/onnx_fixtures.py $(TOOL)

build/onnx/node.stamp: tests/onnx/node_cases.py scripts/setup | setup-onnx
	@rm -rf $(basename $@)
	@$(PYTHON) -B $< $(basename $@)
	@touch $@

# build/onnx/refusals.txt then gives the message of each case that is refused.
check-onnx: build/onnx/node.stamp setup-host
	@ONNX_NODE_CASES=$(CURDIR)/build/onnx/node cargo test --quiet --features $(INT8_TEST_FEATURES) --test onnx -- \
	  --ignored --nocapture
