@ Pairs of rows of weights, against one window or two. It is given the Dots, the first row, the rows' stride and the
@ sums in r0-r3, and the end of the sums in r12.
@
@ r0, r1   the first row's sums     r2, r3    the second row's
@ r4       minus the zero point, in each half
@ r5       the first window         r6, r7    the rows
@ r8, r9   bytes 0 and 2, then 1 and 3, of a word of the first window; r10, r11 of the second, if there is one
@
@ The stack has: 0 the first window, 4 the end of its whole turns, 8 of its whole words, 12 of its bytes,
@ 16 the step from a row's end to the row two on, 20 the next sums, 24 their end.

.macro add_word pixels, weights, first, second
    sxtb16 r12, \weights
    sxtb16 lr, \weights, ror #8
    smlad \first, r8, r12, \first
    smlad \first, r9, lr, \first
    .if \pixels == 2
        smlad \second, r10, r12, \second
        smlad \second, r11, lr, \second
    .endif
.endm

.macro take_word pixels
    .if \pixels == 2
        ldr r11, [r5, #{second}]
    .else
        ldr r11, [r7], #4
    .endif
    ldr r9, [r5], #4
    ldr lr, [r6], #4
    sxtab16 r8, r4, r9
    sxtab16 r9, r4, r9, ror #8
    .if \pixels == 2
        sxtab16 r10, r4, r11
        sxtab16 r11, r4, r11, ror #8
    .endif
    add_word \pixels, lr, r0, r1
    .if \pixels == 2
        ldr lr, [r7], #4
        add_word 2, lr, r2, r3
    .else
        add_word 1, r11, r2, r3
    .endif
.endm

.macro take_byte pixels
    .if \pixels == 2
        ldrsb r10, [r5, #{second}]
    .endif
    ldrsb r8, [r5], #1
    ldrsb r9, [r6], #1
    ldrsb r11, [r7], #1
    sxtah r8, r8, r4
    mla r0, r8, r9, r0
    mla r2, r8, r11, r2
    .if \pixels == 2
        sxtah r10, r10, r4
        mla r1, r10, r9, r1
        mla r3, r10, r11, r3
    .endif
.endm

@ Starts and ends with the sums' address in lr.
.macro all_pairs pixels
2:  ldm lr, {{r0-r3}}
    ldr r5, [sp]
    ldr r10, [sp, #4]
    cmp r5, r10
    beq 5f
3:  .rept 4
        take_word \pixels
    .endr
    .if \pixels == 2
        ldr r10, [sp, #4]
    .endif
    cmp r5, r10
    bne 3b
    ldr r12, [sp, #12]
    cmp r5, r12
    bne 5f
4:  ldr r8, [sp, #16]
    ldr lr, [sp, #20]
    ldr r12, [sp, #24]
    stm lr!, {{r0-r3}}
    str lr, [sp, #20]
    add r6, r8
    add r7, r8
    cmp lr, r12
    bne 2b
    b 9f
6:  take_word \pixels
5:  ldr r12, [sp, #8]
    cmp r5, r12
    bne 6b
    b 8f
7:  take_byte \pixels
8:  ldr r12, [sp, #12]
    cmp r5, r12
    bne 7b
    b 4b
.endm

    push {{r6, r7}}
    mov r6, r1
    add r7, r1, r2
    mov r11, r3
    mov lr, r3
    ldr r4, [r0, #{zero_point}]
    ldr r1, [r0, #{windows}]
    ldr r9, [r0, #{depth}]
    ldr r0, [r0, #{pixels}]
    rsb r4, r4, #0
    pkhbt r4, r4, r4, lsl #16
    rsb r10, r9, r2, lsl #1
    bic r2, r9, #15
    bic r3, r9, #3
    add r2, r1
    add r3, r1
    add r9, r1
    push {{r1-r3, r9-r12}}
    cmp r0, #1
    beq 20f
    all_pairs 2
20: all_pairs 1
9:  add sp, #28
    pop {{r6, r7}}

.irp name, add_word, take_word, take_byte, all_pairs
    .purgem \name
.endr
