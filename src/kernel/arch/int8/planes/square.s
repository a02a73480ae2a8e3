@ Slides each lane's 3x3 window down each column of a plane.
@
@ r0, r1   the sums that need one more row, and two     r4   the row's pair, in the plane    r5   the result
@ r2, r3   a row of the window: a pair and a single     lr   the plane's pitch, over the result's
@ r6-r12   the Filter: shift, zero point and corner; three pairs; two singles; mantissa; bias
@
@ A window that starts at an even column has its pair on the left. One at an odd column has it on the right, so every
@ load is aligned. A lane does all of the first kind, then exchanges its outer weights and does the rest.

@ The frame, which starts with the filters and the lanes that are left. A rewind goes from the end of one column to the start of the next of its kind.
.set .Lcells, 8
.set .Lout, 12
.set .Lcells_end, 16
.set .Lcells_rewind, 20
.set .Lout_rewind, 32
.set .Lout_row_end, 36
.set .Leven_cells, 40
.set .Leven_out, 44
.set .Lodd_out, 48
@ Where a column joins its unrolled loop, so that the last round ends with the last row.
.set .Leven_entry, 52
.set .Lodd_entry, 56

.macro load_row single
    ldrsh r3, [r4, #\single]
    ldr r2, [r4]
    add r4, r4, lr, lsr #16
.endm

.macro top_row sum, dot
    \dot \sum, r2, r7, r12
    smlabb \sum, r3, r10, \sum
.endm

.macro middle_row from, dot
    \dot r0, r2, r8, \from
    smlabt r0, r3, r10, r0
.endm

@ The shift leaves its rounding in the carry. Taking 1 from a negative value first sends its ties away from zero.
.macro bottom_row dot
    \dot r0, r2, r9, r0
    smlabt r0, r3, r6, r0
    smmulr r0, r0, r11
.if {signed}
    add r0, r0, r0, asr #31
    asrs r0, r6
    adc r0, r0, #0
    sxtab r0, r0, r6, ror #8
.else
    asrs r0, r6
    sbc r0, r0, #127
.endif
    ssat r0, #8, r0
    strb r0, [r5]
    uxtah r5, r5, lr
.endm

.macro columns single, dot, entry, loop
    ldr r0, [sp, #.Lout_row_end]
    cmp r5, r0
    bhs 5f
3:  load_row \single
.if {stride} == 1
    top_row r0, \dot
    load_row \single
    middle_row r0, \dot
    top_row r1, \dot
.else
    top_row r0, \dot
.endif
    ldr pc, [sp, #\entry]
\loop:
.rept {steps}
    load_row \single
.if {stride} == 1
    bottom_row \dot
    middle_row r1, \dot
    top_row r1, \dot
.else
    middle_row r0, \dot
    load_row \single
    bottom_row \dot
    top_row r0, \dot
.endif
.endr
4:  ldr r2, [sp, #.Lcells_end]
    cmp r4, r2
    blo \loop\()b
    ldr r1, [sp, #.Lcells_rewind]
    ldr r2, [sp, #.Lout_rewind]
    ldr r0, [sp, #.Lout_row_end]
    subs r4, r4, r1
    subs r5, r5, r2
    cmp r5, r0
    blo 3b
5:
.endm

    sub sp, #8
    push {{r0-r12}}
    adds r5, #{cell}
    add r5, r2
    str r5, [sp, #.Lcells_end]
    ldr.w r5, 8f
    muls r4, r5, r4
    adds r4, #1
    adr.w r5, 6f
    add r5, r4
    str r5, [sp, #.Leven_entry]
    adr.w r5, 7f
    add r5, r4
    str r5, [sp, #.Lodd_entry]

2:  ldmia r0!, {{r6-r12}}
    stm sp, {{r0-r3}}
    ldr r4, [sp, #.Leven_cells]
    ldr r5, [sp, #.Leven_out]
    add r4, r2
    add r5, r3
    columns {cell}, smlad, .Leven_entry, 6

    pkhbt r0, r7, r8, lsl #16
    pkhbt r7, r10, r7
    pkhtb r8, r8, r10, asr #16
    mov r10, r0
    pkhtb r0, r9, r6, asr #16
    pkhbt r6, r6, r9, lsl #16
    mov r9, r0
    ldr r4, [sp, #.Lcells]
    ldr r5, [sp, #.Lout]
    ldr r0, [sp, #.Lodd_out]
    adds r4, #{cell}
    add r5, r0
    columns 2-{cell}, smladx, .Lodd_entry, 7

    ldm sp, {{r0-r3}}
    adds r2, #4
    adds r3, #1
    subs r1, #1
    bne 2b
    b 9f
    .p2align 2
8:  .word (4b - 7b) / {steps}
9:  ldrd r6, r7, [sp, #24]
    add sp, #60

.purgem load_row
.purgem top_row
.purgem middle_row
.purgem bottom_row
.purgem columns
