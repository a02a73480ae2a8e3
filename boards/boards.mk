# The machines that programs are built for and run on. For a board B:
#   B.target, B.cpu   Rust's target and -Ctarget-cpu
#   B.tools           the prefix of its GCC and binutils
#   B.arch            the C compiler's CPU flags
#   B.cc, B.cxx       the compilers, with those flags and the C library
#   B.ldflags         the memory map and start-up code
#   B.run             runs the image named after it; its output and exit status are the program's

FIRMWARE_BOARDS := m0 m4 m55 rv32
BOARDS := host $(FIRMWARE_BOARDS)
# The same cores with -mfloat-abi=softfp. They have the same kernels, so most checks leave them out.
SOFTFP_BOARDS := m4-softfp m55-softfp

# Seconds after which an emulated program is stopped.
TIMEOUT ?= 300

# $(call picolibc,FLASH,FLASH_SIZE,RAM,RAM_SIZE): picolibc's start-up code reports faults and exits.
picolibc = --oslib=semihost --crt0=semihost -Wl,--gc-sections \
  -Wl,--defsym=__flash=$1,--defsym=__flash_size=$2,--defsym=__ram=$3,--defsym=__ram_size=$4
# $(call qemu,SYSTEM,MACHINE FLAGS)
qemu = </dev/null timeout $(TIMEOUT) qemu-system-$1 $2 -display none -serial none -monitor none \
  -chardev stdio,id=console -semihosting-config enable=on,chardev=console -kernel

host.cc = $(CC)
host.cxx = $(CXX)
host.ldflags = -lm -lpthread -ldl

m0.target := thumbv6m-none-eabi
m0.tools := arm-none-eabi-
m0.arch := -mcpu=cortex-m0 -mthumb
m0.ldflags := $(call picolibc,0,1M,0x20000000,256K)
m0.run = $(call qemu,arm,-M microbit -global nrf51-soc.flash-size=1048576 -global nrf51-soc.sram-size=262144)

m4.target := thumbv7em-none-eabihf
m4.cpu := cortex-m4
m4.tools := arm-none-eabi-
m4.arch := -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
m4.ldflags := $(call picolibc,0,4M,0x20000000,4M)
m4.run = $(call qemu,arm,-M mps2-an386)

m55.target := thumbv8m.main-none-eabihf
m55.cpu := cortex-m55
m55.tools := arm-none-eabi-
m55.arch := -mcpu=cortex-m55 -mthumb -mfloat-abi=hard
m55.ldflags := $(call picolibc,0,512K,0x21000000,4M)
m55.run = $(call qemu,arm,-M mps3-an547)

rv32.target := riscv32imac-unknown-none-elf
rv32.tools := riscv64-unknown-elf-
rv32.arch := -march=rv32imac -mabi=ilp32
rv32.ldflags := $(call picolibc,0x80000000,2M,0x80200000,4M)
rv32.run = $(call qemu,riscv32,-M virt -bios none)

$(foreach core,$(SOFTFP_BOARDS:-softfp=), \
  $(foreach field,cpu tools ldflags,$(eval $(core)-softfp.$(field) := $($(core).$(field)))) \
  $(eval $(core)-softfp.target := $($(core).target:hf=)) \
  $(eval $(core)-softfp.arch := $(subst =hard,=softfp,$($(core).arch))) \
  $(eval $(core)-softfp.run = $$($(core).run)))

$(foreach board,$(FIRMWARE_BOARDS) $(SOFTFP_BOARDS), \
  $(eval $(board).cc := $($(board).tools)gcc $($(board).arch) --specs=picolibc.specs) \
  $(eval $(board).cxx := $($(board).tools)g++ $($(board).arch) --specs=picolibcpp.specs))

# 64-bit Arm Linux, for checking that another kind of desk computes the same bits. The archive is the
# bare-metal one, whose Rust target can be built from source.
aarch64.target := aarch64-unknown-none
aarch64.tools := aarch64-linux-gnu-
aarch64.cc := aarch64-linux-gnu-gcc
aarch64.ldflags := -static -Wl,--gc-sections -lm
aarch64.run = timeout $(TIMEOUT) qemu-aarch64
