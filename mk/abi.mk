# The header, the ABI lock, and how the archive behaves in someone else's firmware.

.PHONY: abi check-header check-abi check-archive
CHECKS += check-header check-abi check-archive

abi: header ## Record additions to the C ABI in abi/
	@python3 -B scripts/abi/lock.py --record

HEADER_COMPILERS := cc clang '$(m4.cc)' '$(rv32.cc)' 'clang --target=thumbv7em-none-eabihf -ffreestanding'
HEADER_FLAGS := $(WARNINGS) -pedantic -Wconversion -Wshadow -Wundef -fsyntax-only -include include/baretensor.h

check-header: setup-clang setup-c++ setup-m4 setup-rv32
	@scripts/header --check
	@for compiler in $(HEADER_COMPILERS); do for language in c:c99 c:c11 c++:c++11 c++:c++17; do \
	  for enums in -fshort-enums -fno-short-enums; do \
	    $$compiler -x $${language%:*} -std=$${language#*:} $$enums $(HEADER_FLAGS) /dev/null; \
	  done; done; done
	@if cc -x c -fpack-struct $(HEADER_FLAGS) /dev/null 2>/dev/null; then \
	  echo "the header's layout assertions let packed structs through"; exit 1; fi
	@echo "the header is current, and clean as C99, C11 and C++ under GCC and Clang"

check-abi: setup-cbindgen
	@python3 -B scripts/abi/lock.py
	@python3 -B scripts/abi/test_lock.py

# $(call rust_library,BOARD,NAME): tests/archive/NAME.rs as a plain Rust static library.
define rust_library
build/$1/$2.a: tests/archive/$2.rs $(wildcard staticlib/src/*.rs) | setup-$1
	@mkdir -p $$(@D)
	@rustc --edition 2024 --crate-type staticlib -D warnings -O --target $($1.target) $$< -o $$@
endef

# Unsealed, those libraries make the linker warn about an executable stack.
test_flags = -Itests/c -DCHECK_BOARD='"$1"' -z noexecstack

$(eval $(call rust_library,m4,neighbour))
$(eval $(call program,m4,two-libraries,tests/archive/two_libraries.c build/m4/neighbour.a,,$(call test_flags,m4)))
$(foreach board,m0 m4, \
  $(eval $(call rust_library,$(board),support)) \
  $(eval $(call program,$(board),support,tests/archive/support.c build/$(board)/support.a,$(CHECK_FEATURES), \
    $(call test_flags,$(board)))))

# $(call inspect,BOARD,FEATURES)
define inspect
	@tests/archive/inspect $(call archive,$1,$2) '$2' '$($1.tools)' '$($1.cc)' '$($1.ldflags)'

endef

check-archive: $(call archive,m4) $(foreach board,host $(ARCHIVE_BOARDS),$(call archive,$(board),$(CHECK_FEATURES))) \
  run-m4-two-libraries run-m0-support run-m4-support setup-cbindgen
	$(call inspect,m4,)
	$(foreach board,host $(ARCHIVE_BOARDS),$(call inspect,$(board),$(CHECK_FEATURES)))
