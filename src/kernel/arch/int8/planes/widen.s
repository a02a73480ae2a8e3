@ Turns two pixels of four channels into a cell, along each row.
@
@ r0   the input      r8   its channels    r10  rows left                         r12  four zero points
@ r1   the cells      r9   its columns     r11  bytes from a row's end to the next   lr   pairs left

@ From the pixels in r2 and r3.
.macro store_cell
    pkhtb r5, r3, r2, asr #16
    pkhbt r3, r2, r3, lsl #16
    sxtb16 r2, r3
    sxtb16 r3, r3, ror #8
    sxtb16 r4, r5
    sxtb16 r5, r5, ror #8
    stmia r1!, {{r2-r5}}
.endm

.macro pair
    ldr r2, [r0]
    ldr r3, [r0, r8]
    add r0, r0, r8, lsl #1
    store_cell
.endm

2:  lsrs lr, r9, #2
    bcc 3f
    pair
3:  beq 5f
4:  pair
    pair
    subs lr, lr, #1
    bne 4b
5:  lsls r2, r9, #31
    beq 6f
    ldr r2, [r0]
    mov r3, r12
    add r0, r8
    store_cell
6:  add r1, r11
    subs r10, r10, #1
    bne 2b

.purgem store_cell
.purgem pair
