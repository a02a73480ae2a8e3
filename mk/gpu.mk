# The GPU back ends: the C ABI, CUDA on a simulated device, NVRTC, and the bundle for real hardware.
# `cargo test --features std` covers WebGPU.

# FEATURES for a check's program that needs std. Its archive is sealed as any other, but is not optimised.
# `make check-gpu-c GPU_CHECK_FEATURES=std` checks the very archive of `make lib`.
GPU_CHECK_FEATURES := dev,heap,std
$(call archive,host,dev heap std): FORCE setup-host
	@scripts/archive --output=$@ --features=heap,std --profile=dev

# $(call test_binary,TARGET): builds one of Cargo's tests, and prints its path.
test_binary = cargo test --features std,heap --no-run $1 2>&1 | tee >(grep -v '^ *\(Finished\|Executable\)' >&2) | \
  sed -n 's/^ *Executable .*(\(.*\))$$/\1/p'

SIMULATOR := build/host/cuda-simulator
SIMULATOR_FLAGS := -std=c++20 -shared -fPIC
# As on a GPU, multiplies and adds may fuse.
COMPILE_WORKERS := $(CXX) $(SIMULATOR_FLAGS) -O2 -march=native -ffp-contract=fast -I. -fno-sanitize-recover=all \
  -fsanitize=shift,integer-divide-by-zero,signed-integer-overflow,bounds tests/gpu/simulator/workers.cpp

$(SIMULATOR)/libcuda.so: $(wildcard tests/gpu/simulator/*) | setup-c++
	@rm -rf $(@D) && mkdir -p $(@D)/empty
	@$(CXX) $(SIMULATOR_FLAGS) $(WARNINGS) -Wno-missing-field-initializers -DCACHE='"$(@D)"' \
	  -DCOMPILE_WORKERS='"$(COMPILE_WORKERS)"' $(filter-out %/workers.cpp %.h,$^) -ldl -o $@
	@ln -s libcuda.so $(@D)/libnvrtc.so && ln -s libcuda.so $(@D)/libcublas.so
	@$(CC) -shared -x c /dev/null -o $(@D)/empty/libcuda.so

GPU_C_HEADERS := tests/c/check.h tests/c/std/gpu_model.h
# LeakSanitizer alone reuses addresses at once, so stale pointers in the driver's memory would hide leaks.
$(eval $(call program,host,test-gpu,tests/c/std/gpu.c $(GPU_C_HEADERS),$(GPU_CHECK_FEATURES),-Itests/c -fsanitize=address))
$(eval $(call program,host,test-cuda-driver,tests/gpu/cuda_driver.c $(GPU_C_HEADERS) tests/gpu/simulator/simulator.h, \
  $(GPU_CHECK_FEATURES),-Itests/c -fsanitize=leak))

.PHONY: check-gpu-c check-cuda check-nvrtc gpu-bundle bench-gpu
CHECKS += check-gpu-c check-cuda check-nvrtc

# A stale pointer on the stack would hide a leak.
check-gpu-c: export LSAN_OPTIONS := use_stacks=0:use_registers=0
check-gpu-c: build/host/test-gpu.elf setup-vulkan
	@CI=true $<
	@[[ $$($< --leak 2>&1) == *'detected memory leaks'* ]] || { echo "a forgotten graph went unnoticed"; exit 1; }

check-cuda: $(SIMULATOR)/libcuda.so build/host/test-cuda-driver.elf setup-vulkan
	@tests=$$($(call test_binary,--test gpu)) && \
	  LD_LIBRARY_PATH=$(SIMULATOR) BARETENSOR_TEST_DEVICES=cuda $$tests --quiet --include-ignored
	@LD_LIBRARY_PATH=$(SIMULATOR) build/host/test-cuda-driver.elf
	@LD_LIBRARY_PATH=$(SIMULATOR)/empty build/host/test-cuda-driver.elf --empty-library
	@tests/gpu/cuda_releases $(SIMULATOR) build/host/test-cuda-driver.elf

# CUDA 12.0 and 13.0.
check-nvrtc:
	@scripts/setup pip:nvidia-cuda-nvrtc-cu12==12.0.140 pip:nvidia-cuda-nvrtc==13.0.88
	@tests=$$($(call test_binary,--lib)) && for release in cuda_nvrtc cu13; do \
	  LD_LIBRARY_PATH=$$(echo $(PYTHON_ENV)/lib/python3*/site-packages/nvidia/$$release/lib | cut -d' ' -f1) \
	    $$tests --quiet --ignored nvrtc_compiles_every_kernel | grep ' 1 passed' ; done

$(eval $(call program,host,bundled-gpu-test,tests/c/std/gpu.c $(GPU_C_HEADERS),std,-Itests/c))
$(eval $(call program,host,bench-gpu,benches/gpu/bench.c $(wildcard benches/firmware/*.h),std))

gpu-bundle: build/host/bundled-gpu-test.elf build/host/bench-gpu.elf ## Write build/gpu-bundle, whose `run` tests and times a GPU offline
	@rm -rf build/$@ && mkdir -p build/$@/tests/fixtures
	@strip -o build/$@/rust-tests $$($(call test_binary,--test gpu))
	@strip -o build/$@/c-test build/host/bundled-gpu-test.elf
	@strip -o build/$@/bench build/host/bench-gpu.elf
	@cp tests/fixtures/graph_{ops,training}.{bin,jsonl} build/$@/tests/fixtures
	@cp benches/gpu/{run,compare.py} build/$@
	@echo "wrote build/$@"

bench-gpu: gpu-bundle ## Test this machine's GPUs, and compare the best with PyTorch
	@build/gpu-bundle/run
