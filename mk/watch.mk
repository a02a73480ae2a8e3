# The smartwatch example, in its two forms. examples/watch/run and examples/from-pytorch/run tell the stories; this
# file builds what they need.

PEOPLE ?= 10 9 8 7 6 5 4 3 2 1
EMULATED ?= $(firstword $(PEOPLE))
DEVICE ?= cpu
SEED ?= 1

WATCH_SHARED := $(addprefix examples/watch/,windows.c learner.c)
WATCH_TRAINER := examples/watch/train.c $(WATCH_SHARED) $(wildcard examples/watch/*.h)
# Each firmware's sources. One charge of its battery lasts for less than half of its checkpoints.
WATCH_FIRMWARE := $(abspath examples/watch/firmware.c examples/watch/board.c $(WATCH_SHARED)) \
  -DBOARD_RAM_KIB=112 -DBOARD_CHARGE=100000
FROM_PYTORCH_FIRMWARE := $(abspath examples/from-pytorch/firmware.c examples/watch/board.c examples/watch/windows.c) \
  ../net.c -DBOARD_RAM_KIB=20 -DBOARD_CHARGE=36000

$(eval $(call program,host,watch-train-cpu,$(WATCH_TRAINER),$(CHECK_FEATURES)))
$(eval $(call program,host,watch-train-gpu,$(WATCH_TRAINER),std))
$(eval $(call program,host,watch-train-check-gpu,$(WATCH_TRAINER),$(GPU_CHECK_FEATURES)))

build/watch/recordings/written: examples/watch/recordings.py | setup-watch-data
	@mkdir -p $(@D)
	@$(PYTHON) -B $< $(@D)
	@touch $@

EXPERIMENT_NEEDS := build/watch/recordings/written $(TOOL) $(foreach board,host m4,$(call archive,$(board),$(CHECK_FEATURES)))

# $(call watch_needs,TRAINER)
watch_needs = build/host/watch-train-$1.elf $(EXPERIMENT_NEEDS)

# $(call watch_cc,BOARD,FIRMWARE): a command that works in any folder.
watch_cc = $($1.cc) -std=c11 $(PROGRAM_FLAGS) -I$(CURDIR)/include $2 \
  $(abspath $(call archive,$1,$(CHECK_FEATURES))) $($1.ldflags)

# $(call experiment,FOLDER,FIRMWARE,PEOPLE,EMULATED): the start of a command, with what experiment.sh needs.
experiment = mkdir -p $1 && cd $1 && TOOL='$(TOOL)' RECORDINGS='$(CURDIR)/build/watch/recordings' \
  HOST_CC='$(call watch_cc,host,$2)' M4_CC='$(call watch_cc,m4,$2)' M4_RUN='$(m4.run)' PEOPLE='$3' EMULATED='$4'

# $(call watch,FOLDER,TRAINER,TRAINER'S OPTIONS,PEOPLE,EMULATED)
watch = $(call experiment,$1,$(WATCH_FIRMWARE),$4,$5) TRAIN='$(CURDIR)/build/host/watch-train-$2.elf $3' \
  $(CURDIR)/examples/watch/run

# Only a GPU needs the archive with `std`, which takes minutes to build.
WATCH_KIND := $(if $(filter cpu,$(DEVICE)),cpu,gpu)

.PHONY: watch watch-pytorch setup-watch-data check-watch check-watch-gpu
CHECKS += check-watch check-watch-gpu

setup-watch-data:
	@scripts/setup python pip:safetensors==0.8.0 pip:seglearn==1.2.5

watch: $(call watch_needs,$(WATCH_KIND)) ## Train on the host, then adapt on an emulated smartwatch [PEOPLE=10] [DEVICE=gpu]
	@$(call watch,build/watch/$(WATCH_KIND),$(WATCH_KIND),--device $(DEVICE) --seed $(SEED),$(PEOPLE),$(EMULATED))

watch-pytorch: setup-oracle ## Run the smartwatch experiment in PyTorch, for comparison
	@scripts/setup pip:seglearn==1.2.5
	@$(PYTHON) -B examples/watch/reference.py $(SEED)

check-watch: watch

# A software GPU is slow, so the desk takes ten steps, on one person. The CPU must find the same loss.
check-watch-gpu: $(call watch_needs,check-gpu) build/host/watch-train-cpu.elf setup-vulkan
	@export TEACHERS=3 && $(call watch,build/watch/check-gpu,check-gpu,--device webgpu --epochs 1,10,10)
	@cd build/watch/check-gpu && grep -q '^training on webgpu' 10/log && \
	  $(CURDIR)/build/host/watch-train-cpu.elf --epochs 1 on-cpu.btm person-3.btm | cat - 10/log | \
	  awk '/loss/ { loss[++n] = $$NF } END { print "loss on the CPU:", loss[1]; exit n != 2 || (loss[1] - loss[2]) ^ 2 > 1e-6 }'

# The second form starts from PyTorch. Its trained weights are kept until the scripts that train them change.
FROM_PYTORCH_MODELS := build/from-pytorch/seed-$(SEED)

$(FROM_PYTORCH_MODELS)/emptied: $(addprefix examples/,from-pytorch/train.py from-pytorch/people.py watch/network.py \
  watch/recordings.py)
	@rm -rf $(@D) && mkdir -p $(@D) && touch $@

FROM_PYTORCH_NEEDS := $(EXPERIMENT_NEEDS) $(FROM_PYTORCH_MODELS)/emptied python-package setup-oracle setup-watch-data

# $(call from_pytorch,PEOPLE,EMULATED)
from_pytorch = $(call experiment,build/from-pytorch,$(FROM_PYTORCH_FIRMWARE),$1,$2) PYTHON='$(PYTHON) -B' \
  PYTHONPATH='$(CURDIR)/build/python:$(CURDIR)/examples/watch' MODELS='$(CURDIR)/$(FROM_PYTORCH_MODELS)' SEED='$(SEED)' \
  $(CURDIR)/examples/from-pytorch/run

.PHONY: from-pytorch check-from-pytorch
CHECKS += check-from-pytorch

from-pytorch: $(FROM_PYTORCH_NEEDS) ## Take a PyTorch module to the smartwatch as int8, adapt its head, and bring that back [PEOPLE=10]
	@$(call from_pytorch,$(PEOPLE),$(EMULATED))

check-from-pytorch: $(FROM_PYTORCH_NEEDS)
	@$(call from_pytorch,10,10)
