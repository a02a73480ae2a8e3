# The C++ layer: its example, its tests, and what it costs.

CPP_TEST := tests/cpp/layer.cpp $(wildcard tests/cpp/*.hpp) tests/c/check.h tests/fixtures/version_1.h
CPP_PROGRAMS := host/cpp-example host/cpp-release host/cpp-layer m4/cpp-example m4/cpp-layer m4/cpp-flash m4/cpp-flash-in-c
$(eval $(call program,m4,cpp-example,examples/cpp/main.cpp))
$(eval $(call program,host,cpp-example,examples/cpp/main.cpp,$(CHECK_FEATURES),-O0))
$(eval $(call program,host,cpp-release,tests/release/calibration.cpp,$(CHECK_FEATURES),-O0))
$(eval $(call program,host,cpp-layer,$(CPP_TEST),$(CHECK_FEATURES),-O0 $(SANITIZERS)))
$(eval $(call program,m4,cpp-layer,$(CPP_TEST),$(CHECK_FEATURES),-O1 -g0 -Wno-psabi -DCHECK_BOARD='"m4"'))
$(eval $(call program,m4,cpp-flash,tests/cpp/flash.cpp,,-Os))
$(eval $(call program,m4,cpp-flash-in-c,tests/cpp/flash_in_c.cpp,,-Os))
$(patsubst %,build/%.elf,$(filter host/%,$(CPP_PROGRAMS))): | setup-c++
$(patsubst %,build/%.elf,$(filter m4/%,$(CPP_PROGRAMS))): | setup-arm-c++

.PHONY: example-cpp check-cpp
CHECKS += check-cpp

example-cpp: run-m4-cpp-example ## Run the C++ firmware example on the emulated m4

CPP_SYNTAX := -fno-exceptions -fno-rtti $(WARNINGS) -pedantic -Iinclude -fsyntax-only

check-cpp: $(addprefix run-,$(subst /,-,$(CPP_PROGRAMS))) setup-clang
	@python3 -B scripts/ops/cpp_coverage.py
	@clang++ -std=c++17 $(CPP_SYNTAX) tests/cpp/layer.cpp
	@for order in BEFORE AFTER; do \
	  $(m4.cxx) -std=gnu++17 $(CPP_SYNTAX) -Wconversion -Wshadow -Wundef -Wdouble-promotion -DMACROS_$$order tests/cpp/macros.cpp; done
	@errors=$$($(m4.cxx) -std=gnu++11 $(CPP_SYNTAX) -x c++ - <<<'#include <baretensor.hpp>' 2>&1 | grep ': error' || true); \
	  [[ $$errors == *'needs C++17'*baretensor.h,* && $$errors != *$$'\n'* ]] || { echo "C++11 gets: $$errors"; exit 1; }
	@if $(m4.tools)nm -C build/m4/cpp-example.elf | grep -E 'malloc|operator new|__cxa_throw|typeinfo'; then \
	  echo "the C++ example links a heap, exceptions or RTTI"; exit 1; fi
	@calls() { $(m4.tools)nm -j $$1 | grep ^tensor_ | grep -v graph_status; }; diff <(calls build/m4/cpp-flash-in-c.elf) <(calls build/m4/cpp-flash.elf)
	@$(m4.tools)size build/m4/cpp-flash-in-c.elf build/m4/cpp-flash.elf | awk 'NR > 1 { flash[NR] = $$1 + $$2 } END { \
	  print "one program takes", flash[2], "bytes of flash with the C calls, and", flash[3], "with the layer"; exit flash[3] > flash[2] * 1.01 }'
