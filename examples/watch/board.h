/* What the firmware needs from its board. board.c simulates it, for an emulator or a host. */
#ifndef BOARD_H
#define BOARD_H

#include <baretensor.h>

/* Returns the NOR flash that is set aside for checkpoints. */
const tensor_flash_t *board_start(void);

/* Switches off. Reports the RAM that was used, and returns whether the watch has that much. */
bool board_stop(void);

#endif
