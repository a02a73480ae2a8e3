name: baretensor
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
