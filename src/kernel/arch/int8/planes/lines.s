@ Computes Lines of one output, four pixels at a time.
@
@ r0-r3   the sums                r8, r9   a Pair: its weights and its step    r11, r12   one pixel's step, and three
@ r4-r7   their inputs of a Pair  r10      the first of those inputs           lr         the next Pair
@
@ The Lines are copied to the stack, under the result's place and the pixels left in its line.

.set .Lplace, {size}
.set .Lleft, {size} + 4

@ Only the last step is negative, and so carries.
.macro pair
    ldr r4, [r10]
    ldr r5, [r10, r11]
    ldr r6, [r10, r11, lsl #1]
    ldr r7, [r10, r12]
    ldr r8, [lr], #4
    ldr r9, [lr], #4
    smlad r0, r4, r8, r0
    smlad r1, r5, r8, r1
    smlad r2, r6, r8, r2
    smlad r3, r7, r8, r3
    adds r10, r10, r9
.endm

@ The shift leaves its rounding in the carry. Taking 1 from a negative value first sends its ties away from zero.
.macro finish sum
    smmulr \sum, \sum, r4
    add \sum, \sum, \sum, asr #31
    asrs \sum, r5
    adc \sum, \sum, #0
    sxtab \sum, \sum, r5, ror #8
    ssat \sum, #8, \sum
    strb \sum, [r6]
    add r6, r8
    subs r7, #1
.endm

    push {{r6, r7}}
    ldm r0, {{r0-r11}}
    push {{r0-r12, lr}}
    ldr r11, [sp, #{cell_step}]
    ldr r10, [sp, #{cells}]
    ldr r6, [sp, #{out}]
    add r12, r11, r11, lsl #1
2:  ldr r7, [sp, #{pixels}]
3:  ldr lr, [sp, #{pairs}]
    ldr r0, [sp, #{bias}]
    str r6, [sp, #.Lplace]
    str r7, [sp, #.Lleft]
    mov r1, r0
    mov r2, r0
    mov r3, r0
4:
.rept 3
    pair
    bcs 5f
.endr
    pair
    bcc 4b
5:  ldr r4, [sp, #{mantissa}]
    ldr r5, [sp, #{shift}]
    ldr r6, [sp, #.Lplace]
    ldr r7, [sp, #.Lleft]
    ldr r8, [sp, #{out_step}]
    add r10, r10, r11, lsl #2
    add r10, r10, #{cell}
    finish r0
    beq 6f
    finish r1
    beq 6f
    finish r2
    beq 6f
    finish r3
    bne 3b
6:  ldr r10, [sp, #{cells}]
    ldr r6, [sp, #{out}]
    ldr r0, [sp, #{cell_line_step}]
    ldr r1, [sp, #{out_line_step}]
    ldr r2, [sp, #{lines}]
    add r10, r0
    add r6, r1
    subs r2, #1
    str r10, [sp, #{cells}]
    str r6, [sp, #{out}]
    str r2, [sp, #{lines}]
    bne 2b
    add sp, #{size} + 8
    pop {{r6, r7}}

.purgem pair
.purgem finish
