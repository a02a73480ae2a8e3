# The machines that programs are built for and run on. For a board B:
#   B.target, B.cpu   Rust's target and -Ctarget-cpu
#   B.archive         the board whose archive it uses, if it has none of its own
#   B.tools           the prefix of its GCC and binutils
#   B.arch            the C compiler's CPU flags
#   B.cc, B.cxx       the compilers, with those flags and the C library
#   B.memory          the address and size of its flash, and of its RAM
#   B.ldflags         that memory map, and start-up code
#   B.run             runs the image named after it; its output and exit status are the program's

# One for each family of kernels. Most checks run on these and the host.
FIRMWARE_BOARDS := m0 m4 m55 rv32
BOARDS := host $(FIRMWARE_BOARDS)
# The same kernels with -mfloat-abi=softfp, which `make bench` measures too.
SOFTFP_BOARDS := m4-softfp m55-softfp
# Those that have a prebuilt archive.
ARM_BOARDS := m0 m3 $(foreach core,m4 m33 m33-nodsp m55,$(core) $(core)-softfp $(core)-soft)
RISCV_BOARDS := rv32imc rv32 rv32imafc
PREBUILT_BOARDS := $(ARM_BOARDS) $(RISCV_BOARDS)
# Those among them that share no other's.
ARCHIVE_BOARDS = $(foreach board,$(PREBUILT_BOARDS),$(if $($(board).archive),,$(board)))

# Seconds after which an emulated program is stopped.
TIMEOUT ?= 300

# $(call memory_map,FLASH FLASH_SIZE RAM RAM_SIZE)
memory_map = $(join $(patsubst %,-Wl$(comma)--defsym=__%=,flash flash_size ram ram_size),$1)
# The same, with picolibc's start-up code, which reports faults and exits.
picolibc = --oslib=semihost --crt0=semihost -Wl,--gc-sections $(call memory_map,$1)
# $(call qemu,SYSTEM,MACHINE FLAGS)
qemu = </dev/null timeout $(TIMEOUT) qemu-system-$1 $2 -display none -serial none -monitor none \
  -chardev stdio,id=console -semihosting-config enable=on,chardev=console -kernel

host.cc = $(CC)
host.cxx = $(CXX)
host.ldflags = -lm -lpthread -ldl

m0.target := thumbv6m-none-eabi
m0.arch := -mcpu=cortex-m0 -mthumb
m0.memory := 0 1M 0x20000000 256K
m0.run = $(call qemu,arm,-M microbit -global nrf51-soc.flash-size=1048576 -global nrf51-soc.sram-size=262144)

m3.target := thumbv7m-none-eabi
m3.cpu := cortex-m3
m3.arch := -mcpu=cortex-m3 -mthumb
m3.memory := 0 4M 0x20000000 4M
m3.run = $(call qemu,arm,-M mps2-an385)

m4.target := thumbv7em-none-eabihf
m4.cpu := cortex-m4
m4.arch := -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
m4.memory := 0 4M 0x20000000 4M
m4.run = $(call qemu,arm,-M mps2-an386)

m33.arch := -mcpu=cortex-m33 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16
m33.memory := 0x10000000 4M 0x38000000 4M
m33.run = $(call qemu,arm,-M mps2-an505)

m33-nodsp.target := thumbv8m.main-none-eabihf
m33-nodsp.arch := -mcpu=cortex-m33+nodsp -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16
m33-nodsp.memory := $(m33.memory)
m33-nodsp.run = $(call qemu,arm,-M mps2-an505 -global iotkit.CPU0_DSP=false)

m55.target := thumbv8m.main-none-eabihf
m55.cpu := cortex-m55
m55.arch := -mcpu=cortex-m55 -mthumb -mfloat-abi=hard
m55.memory := 0 512K 0x21000000 4M
m55.run = $(call qemu,arm,-M mps3-an547)

# The other float ABIs of the cores that may have an FPU.
$(foreach core,m4 m33 m33-nodsp m55, \
  $(foreach abi,softfp soft, \
    $(eval $(core)-$(abi).target := $($(core).target:hf=)) \
    $(eval $(core)-$(abi).memory := $($(core).memory)) \
    $(eval $(core)-$(abi).run = $$($(core).run))) \
  $(eval $(core)-softfp.cpu := $($(core).cpu)) \
  $(eval $(core)-softfp.arch := $(subst =hard,=softfp,$($(core).arch))) \
  $(eval $(core)-soft.arch := $(filter-out -mfpu=%,$(subst =hard,=soft,$($(core).arch)))))
# No Rust CPU has this FPU and no DSP extension.
m33-nodsp-softfp.cpu-features := +fp-armv8d16sp

# An Armv8-M core runs Armv7-M code, and has no other instruction that the kernels use. Soft float has no Helium.
m33.archive := m4
m33-softfp.archive := m4-softfp
m33-soft.archive := m4-soft
m33-nodsp-soft.archive := m3
m55-soft.archive := m4-soft

rv32imc.target := riscv32imc-unknown-none-elf
rv32imc.arch := -march=rv32imc -mabi=ilp32
rv32imc.run = $(call qemu,riscv32,-M virt -bios none -cpu lowrisc-ibex)

rv32.target := riscv32imac-unknown-none-elf
rv32.arch := -march=rv32imac -mabi=ilp32
rv32.run = $(call qemu,riscv32,-M virt -bios none)

rv32imafc.target := riscv32imafc-unknown-none-elf
rv32imafc.arch := -march=rv32imafc -mabi=ilp32f
rv32imafc.run = $(call qemu,riscv32,-M virt -bios none -cpu sifive-e34)

$(foreach board,$(ARM_BOARDS),$(eval $(board).tools := arm-none-eabi-))
$(foreach board,$(RISCV_BOARDS), \
  $(eval $(board).tools := riscv64-unknown-elf-) \
  $(eval $(board).memory := 0x80000000 2M 0x80200000 4M))

$(foreach board,$(PREBUILT_BOARDS), \
  $(if $($(board).archive),$(foreach field,target cpu,$(eval $(board).$(field) := $($($(board).archive).$(field))))) \
  $(eval $(board).ldflags := $(call picolibc,$($(board).memory))) \
  $(eval $(board).cc := $($(board).tools)gcc $($(board).arch) --specs=picolibc.specs) \
  $(eval $(board).cxx := $($(board).tools)g++ $($(board).arch) --specs=picolibcpp.specs))

# 64-bit Arm Linux, for checking that another kind of desk computes the same bits. The archive is the
# bare-metal one, whose Rust target can be built from source.
aarch64.target := aarch64-unknown-none
aarch64.tools := aarch64-linux-gnu-
aarch64.cc := aarch64-linux-gnu-gcc
aarch64.ldflags := -static -Wl,--gc-sections -lm
aarch64.run = timeout $(TIMEOUT) qemu-aarch64
