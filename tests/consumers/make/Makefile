# Firmware that links the prebuilt archive in the folder BARETENSOR, from `make dist`.
CC := arm-none-eabi-gcc
CFLAGS := -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=picolibc.specs -Os -Wall -Wextra -Werror
LDFLAGS := --oslib=semihost --crt0=semihost -Wl,--gc-sections \
  -Wl,--defsym=__flash=0,--defsym=__flash_size=256K,--defsym=__ram=0x20000000,--defsym=__ram_size=64K

firmware: train.c
	$(CC) $(CFLAGS) -I$(BARETENSOR)/include $< $(BARETENSOR)/lib/libbaretensor.a $(LDFLAGS) -o $@
