# Benchmarks, sizes, and the check that neither grows. docs/performance.md gives the method.

BENCH_HEADERS := $(wildcard benches/firmware/*.h)
# m4 is measured as `make lib` builds it. The other boards share the archive that the checks build anyway.
bench_features = $(if $(filter m4 host,$1),,$(CHECK_FEATURES))
BENCH_BOARDS := $(FIRMWARE_BOARDS) $(SOFTFP_BOARDS)
PLANNING_NODES := 200 2000
bench_programs = $(foreach name,kernels loops functions convolution training compiled recurrent $(if $(filter m4,$1),files $(PLANNING_NODES:%=planning-%)), \
  build/$1/bench-$(name).elf) $(call int8_programs,$1)

$(foreach board,$(BENCH_BOARDS),$(foreach name,kernels loops functions convolution training keywords,$(eval $(call program,$(board),bench-$(name), \
  benches/firmware/$(name).c $(BENCH_HEADERS),$(call bench_features,$(board))))))
$(foreach nodes,$(PLANNING_NODES),$(eval $(call program,m4,bench-planning-$(nodes), \
  benches/firmware/planning.c $(BENCH_HEADERS),,-DNODES=$(nodes))))
$(eval $(call program,m4,bench-files,benches/firmware/files.c $(BENCH_HEADERS)))
$(eval $(call program,host,bench-training,benches/host/training.c $(BENCH_HEADERS)))

# The compiled workloads. Each name gives a network, an optimiser and a batch, or else is for predicting.
COMPILED_WORKLOADS := mlp_inference cnn_inference mlp_sgd_1 mlp_sgd_16 mlp_adam_16 cnn_sgd_1 cnn_adam_8
$(eval $(call program,host,bench-save,benches/host/save.c $(BENCH_HEADERS),$(CHECK_FEATURES)))

build/bench/%.btm: build/host/bench-save.elf
	@mkdir -p $(@D)
	@$< $(subst _, ,$(*:_inference=_sgd_1)) $@

build/bench/%.c: build/bench/%.btm $(TOOL)
	@$(TOOL) compile $< --name $* --board m4 -o $(@D) --self-test $(if $(filter %_inference,$*),,--train) >/dev/null

$(foreach board,$(BENCH_BOARDS),$(eval $(call program,$(board),bench-compiled,benches/firmware/compiled.c \
  $(COMPILED_WORKLOADS:%=build/bench/%.c) $(BENCH_HEADERS),$(call bench_features,$(board)),-Ibuild/bench)))

# The recurrent workloads. Each name gives a cell, where the head finds the last step, and what it is compiled for.
RECURRENT_WORKLOADS := $(foreach name,gru_out gru_state lstm_out,$(name)_predicting $(name)_training)
$(eval $(call program,host,bench-save-recurrent,benches/host/save_recurrent.c $(BENCH_HEADERS),$(CHECK_FEATURES)))

$(RECURRENT_WORKLOADS:%=build/bench/%.c): build/bench/%.c: build/host/bench-save-recurrent.elf $(TOOL)
	@mkdir -p $(@D)
	@$< $(wordlist 1,2,$(subst _, ,$*)) $(@:.c=.btm)
	@$(TOOL) compile $(@:.c=.btm) --name $* --board m4 -o $(@D) --self-test $(if $(filter %_training,$*),--train) >/dev/null

$(foreach board,$(BENCH_BOARDS),$(eval $(call program,$(board),bench-recurrent,benches/firmware/recurrent.c \
  $(RECURRENT_WORKLOADS:%=build/bench/%.c) $(BENCH_HEADERS),$(call bench_features,$(board)),-Ibuild/bench)))

# MLPerf Tiny's int8 models, if BARETENSOR_MODELS names their folder. Each is measured whole, with every channel.
INT8_MODELS := $(if $(BARETENSOR_MODELS),kws_ref_model vww_96_int8 pretrainedResnet_quant ad01_int8)
INT8_COMPILED := $(INT8_MODELS:%=%-whole) $(if $(INT8_MODELS),vww_96_int8-trimmed)
int8_programs = $(foreach name,$(INT8_COMPILED) $(if $(filter m4,$1),$(INT8_MODELS:%=%-loaded) $(if $(INT8_MODELS),head)),build/$1/bench-int8-$(name).elf) \
  $(if $(filter m4,$1),$(INT8_MODELS:%=build/m4/size-int8-%.elf))

# $(call int8_compiled,BOARD,MODEL-FORM)
define int8_compiled
build/bench/$1/$2/net.c: $(BARETENSOR_MODELS)/$(firstword $(subst -, ,$2)).tflite $(TOOL)
	@$(TOOL) compile $$< --name net --board $1 -o $$(@D) --self-test $(if $(filter %-whole,$2),--keep-channels) >/dev/null
$(call program,$1,bench-int8-$2,benches/firmware/int8.c build/bench/$1/$2/net.c $(BENCH_HEADERS),$(call bench_features,$1), \
  -Ibuild/bench/$1/$2)
endef
$(foreach board,$(BENCH_BOARDS),$(foreach name,$(INT8_COMPILED),$(eval $(call int8_compiled,$(board),$(name)))))

build/bench/m4/head/net.c: $(BARETENSOR_MODELS)/kws_ref_model.tflite $(TOOL)
	@$(TOOL) compile $< --name net --board m4 -o $(@D) --self-test --only dense >/dev/null
$(eval $(call program,m4,bench-int8-head,benches/firmware/int8_head.c build/bench/m4/head/net.c $(BENCH_HEADERS),, \
  -Ibuild/bench/m4/head))

build/bench/m4/%-whole/file.h: $(BARETENSOR_MODELS)/%.tflite $(TOOL) build/bench/m4/%-whole/net.c
	@$(TOOL) embed $< --name file -o $@ >/dev/null

# $(call port_name,MODEL,input or output): a shell word for the port's name as a C string.
port_name = \"$$$$(sed -n 's/.*net_$2_\(.*\)(net_t.*/\1/p' build/bench/m4/$1-whole/net.h)\"
$(foreach name,$(INT8_MODELS),$(eval $(call program,m4,bench-int8-$(name)-loaded,benches/firmware/int8_loaded.c \
  $(addprefix build/bench/m4/$(name)-whole/,net.c file.h) $(BENCH_HEADERS),,-Ibuild/bench/m4/$(name)-whole \
  -DINPUT=$(call port_name,$(name),input) -DOUTPUT=$(call port_name,$(name),output))))

build/bench/%.so: benches/emulator/%.c benches/emulator/plugin.h
	@mkdir -p $(@D)
	@$(CC) -O2 $(WARNINGS) -shared -fPIC $< -o $@

# CMSIS-DSP, from Arm's source package on PyPI.
CMSIS_RELEASE := 1.10.3
CMSIS_SHA256 := 307d32298faa7c58db912851027fce35f886fec7eb1a27c4b309ce1a97f47519
CMSIS := $(CACHE)/cmsisdsp-$(CMSIS_RELEASE)
CMSIS_SOURCES := $(addprefix MatrixFunctions/arm_mat_,mult_f32 vec_mult_f32 trans_f32) \
  $(addprefix BasicMathFunctions/arm_,add_f32 dot_prod_f32) $(addprefix FastMathFunctions/arm_,vexp_f32 vlog_f32) \
  $(addprefix TransformFunctions/arm_,rfft_fast_f32 rfft_fast_init_f32 cfft_f32 cfft_init_f32 cfft_radix8_f32 bitreversal2) \
  $(addprefix CommonTables/arm_,common_tables const_structs mve_tables)
# __GNUC_PYTHON__ does without CMSIS-Core, which the package lacks and the f32 kernels do not need.
CMSIS_FLAGS := -DARM_MATH_LOOPUNROLL -D__GNUC_PYTHON__ -isystem $(CMSIS)/Include -isystem $(CMSIS)/PrivateInclude
CLANG ?= clang-19

$(CMSIS)/Include/arm_math.h: | setup-python
	@echo "downloading CMSIS-DSP $(CMSIS_RELEASE) into $(CMSIS)"
	@$(PYTHON) -m pip download --quiet --no-deps --no-binary cmsisdsp --dest $(CACHE) cmsisdsp==$(CMSIS_RELEASE)
	@sha256sum --quiet --check <<<'$(CMSIS_SHA256)  $(CMSIS).tar.gz'
	@tar -xzmf $(CMSIS).tar.gz -C $(CACHE)

cmsis_gcc = $($1.cc) -flax-vector-conversions
cmsis_clang = $(CLANG) --target=$(if $(filter rv32,$1),riscv32-none-elf,arm-none-eabi -fshort-enums) $($1.arch) \
  -isystem "$$($($1.cc) -M -include picolibc.h -x c /dev/null | grep -o '[^ ]*/picolibc.h' | xargs dirname)"

# Defines build/BOARD/cmsis/COMPILER.a and its benchmark. Without Helium, its exp and log call the C library's,
# so that is the build of picolibc that is optimised for speed.
define cmsis_library
build/$1/cmsis/$2.a: $(CMSIS)/Include/arm_math.h mk/bench.mk | setup-$1 $(if $(filter clang-19,$(CLANG)),setup-apt\:clang-19)
	@mkdir -p build/$1/cmsis/$2
	@for source in $(CMSIS_SOURCES); do \
	  $$(call cmsis_$2,$1) -Ofast -ffunction-sections -fdata-sections -w $(CMSIS_FLAGS) \
	    -c $(CMSIS)/Source/$$$$source.c -o build/$1/cmsis/$2/$$$${source#*/}.o; done
	@$($1.tools)ar rcs $$@ build/$1/cmsis/$2/*.o
$(call program,$1,bench-cmsis-$2,benches/firmware/cmsis.c $(BENCH_HEADERS) build/$1/cmsis/$2.a,$(call bench_features,$1), \
  $(CMSIS_FLAGS) -flax-vector-conversions --picolibc-buildtype=release -z noexecstack)
endef
$(foreach board,$(FIRMWARE_BOARDS),$(foreach compiler,gcc clang,$(eval $(call cmsis_library,$(board),$(compiler)))))
bench_peers = build/m4/size-empty.elf build/$1/bench-cmsis-gcc.elf build/$1/bench-cmsis-clang.elf

# The plainer start-up code has no printf, which would hide library routines that an image needs.
link_image = $(m4.cc) -std=c11 $(PROGRAM_FLAGS) -Os -I$1 $(filter %.c,$^) $(call archive,m4) \
  $(subst crt0=semihost,crt0=hosted,$(m4.ldflags)) -o $@
build/m4/size-int8-%.elf: benches/firmware/int8_image.c build/bench/m4/%-whole/net.c $(call archive,m4)
	@$(call link_image,build/bench/m4/$*-whole)
build/m4/size-%.elf: benches/images/%.c $(wildcard benches/images/*.h) $(BENCH_HEADERS) $(call archive,m4)
	@$(call link_image,build/bench)
build/m4/size-compiled-mlp-inference.elf: build/bench/mlp_inference.c
build/m4/size-compiled-mlp-training.elf: build/bench/mlp_adam_16.c
build/m4/size-compiled-cnn-training.elf: build/bench/cnn_adam_8.c
SIZE_IMAGES := $(patsubst benches/images/%.c,build/m4/size-%.elf,$(wildcard benches/images/*.c))

BENCH = $(foreach board,$(FIRMWARE_BOARDS),RUN_$(board)='$($(board).run)' TOOLS_$(board)=$($(board).tools)) \
  PYTORCH_PYTHON=$(PYTHON) python3 benches/bench.py
BENCH_PLUGINS := build/bench/cycles.so build/bench/stack.so
BENCH_HOST := build/host/bench-training.elf setup-oracle
# The C tests make every kind of call, so they show the deepest stack.
STACK_PROGRAMS = $(C_TESTS:%=build/m4/test-%.elf) $(call bench_programs,m4)
RECORDED_PROGRAMS := $(call bench_programs,m4) $(call bench_programs,m55) $(SIZE_IMAGES) $(BENCH_PLUGINS)

.PHONY: bench $(BOARDS:%=bench-%) $(SOFTFP_BOARDS:%=bench-%) size profile figures performance-page check-figures

bench: $(addprefix bench-,$(if $(filter file,$(origin BOARD)),m4 m4-softfp m55 m0 rv32 host,$(BOARD))) ## Compare speed with the peers [BOARD=one]

$(foreach board,$(FIRMWARE_BOARDS),$(eval bench-$(board): $(call bench_programs,$(board)) $(call bench_peers,$(board))))
$(foreach board,$(SOFTFP_BOARDS),$(eval bench-$(board): \
  $(foreach abi,$(board) $(board:-softfp=),$(call bench_programs,$(abi)) build/$(abi)/bench-keywords.elf)))
$(BENCH_BOARDS:%=bench-%): bench-%: $(BENCH_PLUGINS)
	@$(BENCH) speed $*

bench-host: $(BENCH_HOST)
	@$(BENCH) speed host

size: $(SIZE_IMAGES) $(BENCH_PLUGINS) ## Report flash, RAM and stack on the Cortex-M4
	@$(MAKE) --silent $(STACK_PROGRAMS)
	@$(BENCH) size

profile: $(call bench_programs,$(BOARD)) $(if $(filter m4,$(BOARD)),$(SIZE_IMAGES)) $(BENCH_PLUGINS) ## Show each function's share of ROW='part of a name'
	@$(BENCH) profile $(BOARD) '$(ROW)'

check-figures: $(RECORDED_PROGRAMS) setup-python
	@cd benches && python3 -m unittest --quiet
	@$(BENCH) check
CHECKS += check-figures

figures: $(RECORDED_PROGRAMS) ## Record the cycle counts and sizes that `make test` holds later changes to
	@$(BENCH) record

performance-page: $(foreach board,$(FIRMWARE_BOARDS),$(call bench_programs,$(board)) $(call bench_peers,$(board))) \
  $(SIZE_IMAGES) $(BENCH_PLUGINS) $(BENCH_HOST)
	@$(MAKE) --silent $(STACK_PROGRAMS)
	@$(BENCH) page
