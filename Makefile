# `make help` lists the commands. This file holds what they share; each file in mk/ adds one area.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.SECONDARY:
# Cargo would warn that it cannot reach make's job server.
unexport MAKEFLAGS

comma := ,
space := $() $()

include boards/boards.mk

BOARD ?= m4
FEATURES ?=
ifeq ($($(BOARD).cc),)
$(error BOARD is "$(BOARD)"; choose one of: host $(PREBUILT_BOARDS))
endif

CACHE := $(or $(BARETENSOR_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/baretensor)
PYTHON_ENV := $(or $(BARETENSOR_PYTHON_ENV),$(CACHE)/python)
PYTHON := $(PYTHON_ENV)/bin/python

WARNINGS := -Wall -Wextra -Werror
# Without contraction, a program's own float arithmetic is the same on every board too.
PROGRAM_FLAGS := -O2 -g $(WARNINGS) -ffp-contract=off -ffunction-sections -fdata-sections -Iinclude
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

HEADERS := $(shell find include -type f)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

# $(call archive,BOARD[,FEATURES]): the path of an archive. Each set of features has its own, so none is rebuilt.
archive = build/$(or $($1.archive),$1)/lib/$(or $(subst $(space),+,$(sort $(subst $(comma), ,$2))),default)/libbaretensor.a

archive_board = $(firstword $(subst /, ,$*))
archive_features = $(subst +,$(comma),$(filter-out default,$(notdir $*)))

# $(call components,NAME): what scripts/setup installs for a board, or the component of that name.
components = $(if $($1.target),target:$($1.target) $(firstword $(subst -, ,$($1.tools))),$1)

# Cargo decides what is out of date; the archive's time stamp changes only with its contents.
build/%/libbaretensor.a: FORCE
	@scripts/setup $(call components,$(archive_board))
	@[ -f $@ ] || echo "building $@"
	@scripts/archive --output=$@ --features='$(archive_features)' \
	  $(foreach option,target cpu cpu-features tools,--$(option)='$($(archive_board).$(option))')

# $(eval $(call program,BOARD,NAME,SOURCES[,FEATURES[,FLAGS]])) defines build/BOARD/NAME.elf, and
# run-BOARD-NAME to run it. SOURCES are C or C++ files, and the headers that they depend on.
define program
build/$1/$2.elf: $3 $(call archive,$1,$4) $(HEADERS) boards/boards.mk
	@mkdir -p $$(@D)
	@$(if $(filter %.cpp,$3),$($1.cxx) -std=c++17 -fno-exceptions -fno-rtti,$($1.cc) -std=c11) $(PROGRAM_FLAGS) \
	  $(filter %.c %.cpp %.S %.o %.a,$3) $(call archive,$1,$4) $5 $($1.ldflags) -o $$@
.PHONY: run-$1-$2
run-$1-$2: build/$1/$2.elf
	@$$($1.run) $$<
endef

# A prerequisite such as setup-vulkan or setup-m4 installs what that name needs.
setup-%: FORCE
	@scripts/setup $(call components,$*)

# The command-line tool, which mk/host.mk builds.
TOOL := $(CURDIR)/build/host/baretensor

# The phony targets that `make test` runs.
CHECKS :=
# Checks share one archive a board, since each takes a whole-program optimisation to build.
CHECK_FEATURES := heap

include $(sort $(wildcard mk/*.mk))

.PHONY: FORCE help lib header test clean

lib: $(call archive,$(BOARD),$(FEATURES)) ## Write build/BOARD/libbaretensor.a [FEATURES=heap,portable,std]
	@mkdir -p build/$(BOARD)
	@cp $< build/$(BOARD)/libbaretensor.a
	@echo "wrote build/$(BOARD)/libbaretensor.a"

header: ## Regenerate include/baretensor.h
	@scripts/header

# These build in Cargo's dev profile, whose folder takes one build at a time. The other checks run beside them.
DEV_PROFILE_CHECKS := check-rust check-gpu-c check-cuda check-nvrtc check-watch check-watch-gpu check-exchange \
  check-from-pytorch check-exact-ram check-release-names check-figures check-consumers \
  check-generated-c check-generated-rust check-generated-sources check-compiler check-int8 check-tflite-boards \
  check-person check-package check-onnx check-manual

test: ## Set up what is missing and run every check
	@scripts/run-checks '$(DEV_PROFILE_CHECKS)' 'check-python $(filter-out check-python $(DEV_PROFILE_CHECKS),$(CHECKS))'

clean: ## Remove everything that was built
	rm -rf build target

help: ## List the commands
	@sed -n 's/^\([a-z-]*\):.* ## /\1|/p' $(MAKEFILE_LIST) | sort | awk -F'|' '{ printf "make %-14s %s\n", $$1, $$2 }'
	@echo
	@echo "BOARD is one of: host $(PREBUILT_BOARDS) (default m4)." | fold -s -w 110
	@echo "Each part of \`make test\` also runs alone: $(CHECKS)" | fold -s -w 110
