@ For each tile: unpack its four windows, then take them through every pair of filters.
@
@ An unpacked group is the even values of four pixels, then their other words. Pointers to those and to the weights
@ stay a word behind, so that a group's last access can advance them.
@
@ r0  the unpacked values   r2, r3  a word of each filter   r6-r9        the first filter's sums
@ r1  the pair              r4, r5  two pixels' values      r10-r12, lr  the second's
@
@ The stack holds the Tiles, and then:
.set .Lentry, {size}                @ where the second group starts in the inner loop
.set .Llast, {size} + 4             @ r0 after the last group, less 1 if results are signed
.set .Lthree_pixels, {size} + 8     @ three times the outputs

@ Unpacks one pixel's group, with r3. The last pixel advances r0.
.macro unpack_word word, pixel
    sxtb16 r3, \word
    .if {wide}
        sxtb16 \word, \word, ror #8
    .else
        eor \word, \word, #0x007f007f
    .endif
    str r3, [r0, #4 + 4 * \pixel]
    .if \pixel == 3
        str \word, [r0, #32]!
    .else
        str \word, [r0, #20 + 4 * \pixel]
    .endif
.endm

@ The windows are at r4-r7. r2 is the offset at r1.
.macro unpack_whole
    ldr r8, [r4, r2]
    ldr r9, [r5, r2]
    ldr r10, [r6, r2]
    ldr r11, [r7, r2]
    ldr r2, [r1, #4]!
    unpack_word r8, 0
    unpack_word r9, 1
    unpack_word r10, 2
    unpack_word r11, 3
.endm

@ The offsets are in r8-r11.
.macro unpack_pieces window, pixel
    ldrb r2, [\window, r8]
    ldrb r3, [\window, r9]
    ldrb r12, [\window, r10]
    ldrb lr, [\window, r11]
    orr r2, r2, r3, lsl #8
    orr r2, r2, r12, lsl #16
    orr r2, r2, lr, lsl #24
    unpack_word r2, \pixel
.endm

@ r3 is the rest of the row, r8 a pixel's step, r9 a row's skip and r10 the width.
.macro next_window next, window
    add \next, \window, r8
    subs r3, #1
    itt eq
    addeq \next, r9
    moveq r3, r10
.endm

@ Two pixels by two filters. The first group adds to the biases, which wait in the last pixel's sums.
.macro multiply_two is_first, a0, b0, a1, b1
    .if \is_first
        smlad \a0, r2, r4, r9
        smlad \b0, r3, r4, lr
        smlad \a1, r2, r5, r9
        smlad \b1, r3, r5, lr
    .else
        smlad \a0, r2, r4, \a0
        smlad \b0, r3, r4, \b0
        smlad \a1, r2, r5, \a1
        smlad \b1, r3, r5, \b1
    .endif
.endm

.macro multiply_group is_first
    ldr r2, [r1, #4]
    ldr r3, [r1, #8]!
    ldr r4, [r0, #4]
    ldr r5, [r0, #8]
    .if {wide}
        sxtb16 r2, r2
        sxtb16 r3, r3
    .endif
    multiply_two \is_first, r6, r10, r7, r11
    ldr r4, [r0, #12]
    ldr r5, [r0, #16]
    multiply_two \is_first, r8, r12, r9, lr
    .if {wide}
        ldr r2, [r1, #-4]
        ldr r3, [r1]
    .endif
    ldr r4, [r0, #20]
    ldr r5, [r0, #24]
    sxtb16 r2, r2, ror #8 * {wide}
    sxtb16 r3, r3, ror #8 * {wide}
    multiply_two 0, r6, r10, r7, r11
    ldr r4, [r0, #28]
    ldr r5, [r0, #32]!
    multiply_two 0, r8, r12, r9, lr
.endm

.macro scale_four signed, mantissa, addend, shift, spare, sums:vararg
    .irp sum, \sums
        scale_product \signed, \sum, \mantissa, \addend, \spare
        asr \sum, \sum, \shift
        ssat \sum, #8, \sum
    .endr
.endm

.macro store_four s0, s1, s2, s3
    strb \s0, [r5]
    strb \s1, [r5, r2]
    strb \s2, [r5, r2, lsl #1]
    strb \s3, [r5, r3]
.endm

@ Given the first filter's Scale in r3-r5, it stores the pair, rewinds r0, and compares r1 with the end.
.macro finish_pair signed
    scale_four \signed, r3, r4, r5, r2, r6, r7, r8, r9
    ldr r0, [sp, #{out}]
    ldr r2, [sp, #{outputs}]
    ldr r3, [sp, #.Lthree_pixels]
    add r5, r0, r5, lsr #8
    store_four r6, r7, r8, r9
    ldr r6, [r1, #16]
    ldr r7, [r1, #20]
    ldr r4, [r1, #24]!
    ldr r8, [sp, #{pairs_end}]
    scale_four \signed, r6, r7, r4, r9, r10, r11, r12, lr
    add r5, r0, r4, lsr #8
    store_four r10, r11, r12, lr
    cmp r1, r8
.endm

    .p2align 2      @ adr counts from a whole word, so the section must start on one
    push {{r6, r7}}
    sub sp, #{size} + 12
    mov r1, sp
    ldm r0!, {{r2-r9}}
    stm r1!, {{r2-r9}}
    ldm r0, {{r2-r8}}
    stm r1, {{r2-r8}}
    .if {size} != 60
        .error "the copy takes 15 words"
    .endif

    ldr r0, [sp, #{unpacked}]
    ldr r1, [sp, #{groups}]
    ldr r2, [sp, #{is_signed}]
    ldr r3, [sp, #{outputs}]
    ldr r4, [sp, #{pairs_end}]
    subs r0, #4
    str r0, [sp, #{unpacked}]
    subs r4, #4
    str r4, [sp, #{pairs_end}]
    add r0, r0, r1, lsl #5
    subs r0, r2
    str r0, [sp, #.Llast]
    add r3, r3, r3, lsl #1
    str r3, [sp, #.Lthree_pixels]
    subs r1, #1
    and r1, r1, #(1 << {unrolling}) - 1
    adr.w r2, 41f
    adr.w r3, 42f
    subs r2, r3, r2
    lsrs r2, r2, #{unrolling}
    mls r3, r1, r2, r3
    orr r3, r3, #1
    str r3, [sp, #.Lentry]

20: @ A tile's windows go to r4-r7, and the next tile's first to r11.
    ldr r4, [sp, #{source}]
    ldr r3, [sp, #{rest_of_row}]
    ldr r8, [sp, #{pixel_step}]
    ldr r1, [sp, #{offsets}]
    ldr lr, [sp, #{pieces}]
    ldr r0, [sp, #{unpacked}]
    ldr r2, [r1]
    subs r3, #4
    ble 50f
    add r5, r4, r8
    add r6, r5, r8
    add r7, r6, r8
    add r11, r7, r8
21:
    str r11, [sp, #{source}]
    str r3, [sp, #{rest_of_row}]
    subs r3, lr, r1
    beq 24f
    lsls r3, r3, #29
    bmi 23f
22:
    unpack_whole
23:
    unpack_whole
    cmp r1, lr
    bne 22b
24:
    ldr r2, [sp, #{pairs}]
    cmp r1, r2
    bne 51f
    subs r1, #4
    b 40f

50: @ A row ends in this tile.
    adds r3, #4
    ldr r9, [sp, #{row_skip}]
    ldr r10, [sp, #{width}]
    next_window r5, r4
    next_window r6, r5
    next_window r7, r6
    next_window r11, r7
    b 21b

51:
    ldm r1!, {{r8-r11}}
    unpack_pieces r4, 0
    unpack_pieces r5, 1
    unpack_pieces r6, 2
    unpack_pieces r7, 3
    b 24b

41:
    .rept 1 << {unrolling}
        multiply_group 0
    .endr
42:
    ldr r2, [sp, #.Llast]
    ldr r3, [r1, #4]
    ldr r4, [r1, #8]
    ldr r5, [r1, #12]
    cmp r0, r2
    blo 41b
    .if {wide} == 0
        bhi 43f
    .endif
    finish_pair {wide}
    beq 44f
40: @ A pair's first group.
    ldr r0, [sp, #{unpacked}]
    ldr r9, [r1, #4]
    ldr lr, [r1, #8]!
    multiply_group 1
    ldr pc, [sp, #.Lentry]

    .if {wide} == 0
43:
        finish_pair 1
        bne 40b
    .endif
44:
    add r0, r0, r2, lsl #2
    str r0, [sp, #{out}]
    ldr r0, [sp, #{count}]
    subs r0, #1
    str r0, [sp, #{count}]
    bne 20b
    add sp, #{size} + 12
    pop {{r6, r7}}

.irp name, unpack_word, unpack_whole, unpack_pieces, next_window, multiply_two, multiply_group
    .purgem \name
.endr
.irp name, scale_four, store_four, finish_pair
    .purgem \name
.endr
