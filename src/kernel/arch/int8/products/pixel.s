@ One pixel through two pairs of filters at a time. Pointers to the weights stay a word behind.
@
@ r0, lr   the values, and their end    r12, r3  a group of them, unpacked
@ r1, r2   the two pairs                r4-r7    a word of each filter       r8-r11  the sums
@
@ The stack holds the Pixel, with the inner loop's entry in place of the groups.

.macro multiply_wide pair, sum0, sum1
    ldr r4, [\pair, #4]
    ldr r5, [\pair, #8]!
    sxtb16 r6, r4
    sxtb16 r7, r5
    sxtb16 r4, r4, ror #8
    sxtb16 r5, r5, ror #8
    .ifc \pair, r1
        sxtb16 r12, r3
        sxtb16 r3, r3, ror #8
    .endif
    smlad \sum0, r6, r12, \sum0
    smlad \sum1, r7, r12, \sum1
    smlad \sum0, r4, r3, \sum0
    smlad \sum1, r5, r3, \sum1
.endm

.macro multiply_four values
    smlad r8, r4, \values, r8
    smlad r9, r5, \values, r9
    smlad r10, r6, \values, r10
    smlad r11, r7, \values, r11
.endm

.macro multiply_group
    ldr r3, [r0], #4
    .if {wide}
        multiply_wide r1, r8, r9
        multiply_wide r2, r10, r11
    .else
        ldr r4, [r1, #4]
        ldr r6, [r2, #4]
        ldr r5, [r1, #8]!
        ldr r7, [r2, #8]!
        sxtb16 r12, r3
        eor r3, r3, #0x007f007f
        multiply_four r12
        .irp word, r4, r5, r6, r7
            sxtb16 \word, \word
        .endr
        multiply_four r3
    .endif
.endm

@ Scales and stores a sum at r12, with r1.
.macro finish sum, mantissa, addend, shift
    scale_product 1, \sum, \mantissa, \addend, r1
    asr \sum, \sum, \shift
    ssat \sum, #8, \sum
    strb \sum, [r12], #1
.endm

    .p2align 2      @ adr counts from a whole word, so the section must start on one
    push {{r6, r7}}
    ldm r0, {{r0-r7}}
    push {{r0-r7}}
    .if {size} != 32
        .error "the copy takes 8 words"
    .endif
    ldr r0, [sp, #{x}]
    ldr r4, [sp, #{groups}]
    ldr r1, [sp, #{pairs}]
    ldr r3, [sp, #{pair_step}]
    add lr, r0, r4, lsl #2
    subs r1, #4
    negs r4, r4
    and r4, r4, #(1 << {unrolling}) - 1
    adr.w r5, 22f
    adr.w r6, 21f
    subs r5, r6
    lsrs r5, r5, #{unrolling}
    mla r6, r4, r5, r6
    orr r6, r6, #1
    str r6, [sp, #{groups}]
20:
    adds r2, r1, r3
    add r3, r2
    str r3, [sp, #{pairs}]
    ldr r8, [r1, #4]
    ldr r10, [r2, #4]
    ldr r9, [r1, #8]!
    ldr r11, [r2, #8]!
    ldr pc, [sp, #{groups}]
21:
    .rept 1 << {unrolling}
        multiply_group
    .endr
22:
    cmp r0, lr
    bne 21b

    ldr r0, [sp, #{scales}]
    ldr r12, [sp, #{out}]
    ldm r0, {{r2-r7}}
    finish r8, r2, r3, r4
    finish r9, r5, r6, r7
    ldr r1, [sp, #{scale_step}]
    ldr r8, [sp, #{out_end}]
    cbz r1, 23f
    add r0, r1
    ldm r0, {{r2-r7}}
    add r0, r1
    str r0, [sp, #{scales}]
23:
    finish r10, r2, r3, r4
    finish r11, r5, r6, r7
    str r12, [sp, #{out}]
    ldr r0, [sp, #{x}]
    ldr r1, [sp, #{pairs}]
    ldr r3, [sp, #{pair_step}]
    cmp r12, r8
    bne 20b
    add sp, #{size}
    pop {{r6, r7}}

.irp name, multiply_wide, multiply_four, multiply_group, finish
    .purgem \name
.endr
