@ Computes a Run of a depthwise layer, four outputs at a time, from the last four to the first.
@
@ r0-r3   the sums       r8   the input      r10   its step along a line of taps    r12   minus its zero point, twice
@ r4-r7   one tap        r9   the weights    r11   their step                       lr    the first output, or counts
@
@ The Run is copied to the stack, above three words of this file's own.

.set .Lfirst, 0
.set .Lwindow, 4
.set .Lentry, 8
.set .Lrun, 12

@ Outputs 0 and 2 take their inputs from the halves of one register, and so do 1 and 3.
.macro tap sharers, x, weights
.if \sharers == 1
    ldr r7, \x
.elseif \sharers == 2
    ldrh r7, \x
.else
    ldrb r7, \x
.endif
    ldr r5, \weights
.if \sharers > 1
    orr r7, r7, r7, lsl #4*\sharers
.endif
    sxtab16 r6, r12, r7
    sxtb16 r4, r5
    sxtb16 r5, r5, ror #8
    smlabb r0, r6, r4, r0
    smlatt r2, r6, r4, r2
.if \sharers == 1
    sxtab16 r6, r12, r7, ror #8
.endif
    smlabb r1, r6, r5, r1
    smlatt r3, r6, r5, r3
.endm

.macro three_taps
    tap 1, "[r8]", "[r9]"
    tap 1, "[r8, r10]", "[r9, r11]"
    tap 1, "[r8, r10, lsl #1]", "[r9, r11, lsl #1]"
.endm

@ Any window. The low half of lr counts its lines, and the high half the rounds of a line that are still to come.
@ A line joins the unrolled loop where that makes its last round end with its last tap.
.macro lines sharers, pairs, loop
\loop:
.rept \pairs
    tap \sharers, "[r8]", "[r9]"
    tap \sharers, "[r8, r10]", "[r9, r11]"
    add r8, r8, r10, lsl #1
    add r9, r9, r11, lsl #1
.endr
    subs lr, lr, #0x10000
    bcs \loop\()b
    ldr r4, [sp, #.Lrun + {x_skip}]
    ldr r5, [sp, #.Lrun + {weight_skip}]
    ldr r6, [sp, #.Lrun + {next_line}]
    ldr r7, [sp, #.Lentry]
    add r8, r4
    add r9, r5
    add lr, r6
    lsls r4, lr, #16
    beq 4b
    bx r7
.endm

@ A mantissa from 2^30, doubled, is 2^32 too small as a signed word, which adding the sum makes up. The shift stops one
@ bit short, and the saturation takes that bit off, after lr has added the zero point and the half that rounds.
.macro scale sum, mantissa, shift, byte
    mvns \shift, \shift
    cmp \shift, #31
    bhs 6\byte\()f
    cmp \mantissa, #0x40000000
    blt 6\byte\()f
    lsls \mantissa, \mantissa, #1
    smmlar \sum, \sum, \mantissa, \sum
7\byte:
    add \sum, \sum, \sum, asr #31
    asrs \sum, \shift
8\byte:
    qadd \sum, \sum, lr
    ssat \sum, #8, \sum, asr #1
    strb \sum, [r9, #\byte]
.endm

@ The same for any multiplier. The shift arrives inverted, so one that is not to the right is negative.
.macro scale_any sum, mantissa, shift, byte
6\byte:
    bic \mantissa, \mantissa, \mantissa, asr #31
    mvn r10, \shift
    usat r10, #5, r10
    cmp r10, #31
    it eq
    moveq r10, #30
    lsl \sum, \sum, r10
    ldr r10, [sp, #.Lrun + {x_step}]
    smull \mantissa, \sum, \sum, \mantissa
    adds \mantissa, \mantissa, #0x40000000
    adc \sum, \sum, #0
    lsls \mantissa, \mantissa, #1
    adcs \sum, \sum
    cmp \shift, #30
    it gt
    movgt \shift, #30
    cmp \shift, #0
    bge 7\byte\()b
    qadd \sum, \sum, \sum
    b 8\byte\()b
.endm

    push {{r6, r7}}
    add r12, r0, #{size} / 2
    ldm r12, {{r1-r11}}
    push {{r1-r11}}
    ldm r0, {{r1-r11}}
    push {{r1-r11}}
    sub sp, #.Lrun
    ldr r0, [sp, #.Lrun + {window}]
    ldr r3, [sp, #.Lrun + {entry}]
    ldr r10, [sp, #.Lrun + {x_step}]
    ldr r11, [sp, #.Lrun + {weight_step}]
    ldr r12, [sp, #.Lrun + {x_offset}]
    ldr lr, [sp, #.Lrun + {outputs}]
    adr.w r2, 20f
    add r1, r2, r0, lsl #2
    ldrh r0, [r1]
    ldrh r1, [r1, #2]
    adds r2, #1
    add r0, r2
    add r1, r2
    add r1, r3
    strd r0, r1, [sp, #.Lwindow]
    sub lr, lr, #4
    b 2f

@ For each Window: where it starts, and its loop.
    .p2align 2
20: .hword 4f - 20b, 0
    .hword 3f - 20b, 0
    .hword 31f - 20b, 41f - 20b
    .hword 30f - 20b, 42f - 20b
    .hword 30f - 20b, 44f - 20b

2:  ldr r8, [sp, #.Lrun + {x}]
    ldr r9, [sp, #.Lrun + {weights}]
    ldr r4, [sp, #.Lrun + {bias}]
    ldr r5, [sp, #.Lrun + {bias_step}]
    ldr r6, [sp, #.Lwindow]
    str lr, [sp, #.Lfirst]
    mla r4, r5, lr, r4
    add r9, lr
    ldm r4, {{r0-r3}}
    bx r6

3:  add r8, lr
    ldr lr, [sp, #.Lrun + {x_skip}]
.rept 2
    three_taps
    add r8, lr
    add r9, r9, r11, lsl #1
    add r9, r11
.endr
    three_taps

4:  ldr r4, [sp, #.Lfirst]
    ldr r8, [sp, #.Lrun + {multipliers}]
    ldr r5, [sp, #.Lrun + {multiplier_step}]
    ldr r9, [sp, #.Lrun + {out}]
    ldr lr, [sp, #.Lrun + {rounding}]
    mla r8, r4, r5, r8
    add r9, r4
    ldmia r8!, {{r4-r7}}
    scale r0, r4, r5, 0
    scale r1, r6, r7, 1
    ldm r8, {{r4-r7}}
    scale r2, r4, r5, 2
    scale r3, r6, r7, 3
    ldr r0, [sp, #.Lrun + {bounds}]
    ldr r4, [sp, #.Lfirst]
    cbnz r0, 50f
5:  subs lr, r4, #4
    bhs 2b
@ Fewer than four are left: they are done with some that already were.
    mov lr, #0
    cmp r4, #0
    bne 2b
    ldr r0, [sp, #.Lrun + {x}]
    ldr r1, [sp, #.Lrun + {pixel_step}]
    ldr r2, [sp, #.Lrun + {out}]
    ldr r3, [sp, #.Lrun + {outputs}]
    ldr r4, [sp, #.Lrun + {pixels}]
    add r0, r1
    add r2, r3
    sub lr, r3, #4
    subs r4, #1
    str r0, [sp, #.Lrun + {x}]
    str r2, [sp, #.Lrun + {out}]
    str r4, [sp, #.Lrun + {pixels}]
    bne 2b
    b 9f

50: ldr r3, [r9]
    pkhbt r1, r0, r0, lsl #16
    pkhtb r2, r0, r0, asr #16
    eor r1, r1, #0x80808080
    eor r2, r2, #0x7f7f7f7f
    ssub8 r0, r3, r1
    sel r3, r3, r1
    ssub8 r0, r3, r2
    sel r3, r2, r3
    str r3, [r9]
    b 5b

    scale_any r0, r4, r5, 0
    scale_any r1, r6, r7, 1
    scale_any r2, r4, r5, 2
    scale_any r3, r6, r7, 3

30: ldr r4, [sp, #.Lrun + {sharers}]
    udiv lr, lr, r4
31: add r8, lr
    ldr lr, [sp, #.Lrun + {counts}]
    ldr pc, [sp, #.Lentry]
    lines 1, {pairs}, 41
    lines 2, 1, 42
    lines 4, 1, 44

9:  add sp, #.Lrun + {size}
    pop {{r6, r7}}

.purgem tap
.purgem three_taps
.purgem lines
.purgem scale
.purgem scale_any
