# The model file: its fixtures against protoc and protobuf, and what a loader costs.

.PHONY: check-schema check-loader
CHECKS += check-schema check-loader

check-schema: setup-oracle
	@scripts/setup apt:protobuf-compiler
	@$(PYTHON) -B scripts/oracle/check_format.py

loader_ops.few := tensor_op_linear,tensor_op_relu
loader_ops.all := tensor_op_all
$(foreach ops,few all, \
  $(eval $(call program,m4,loader-$(ops),tests/format/loader.c,$(CHECK_FEATURES),-DOPS=$(loader_ops.$(ops)))))
$(eval $(call program,m4,loader-stack,tests/format/stack.c $(wildcard tests/c/model_*.h),$(CHECK_FEATURES), \
  -DCHECK_BOARD='"m4"'))

check-loader: build/m4/loader-few.elf build/m4/loader-all.elf run-m4-loader-stack
	@tests/format/linked $(m4.tools) $(filter %.elf,$^)
