@ One pixel through two pairs of filters at a time. Pointers to the weights stay a word behind.
@
@ r0, lr   the values, and their end    r12, r3  a group of them, unpacked
@ r1, r2   the two pairs                r4-r7    a word of each filter       r8-r11  the sums
@
@ The stack holds the Pixel, with the inner loop's entry in place of the groups. If pairs have their own scales, lr is
@ 1 short, so that the comparison which ends the loop also picks how to finish.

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

@ Finishes with the scales that follow a pair's weights, and passes them.
.macro finish_pair pair, sum0, sum1
    ldr r3, [\pair, #4]
    ldr r4, [\pair, #8]
    ldr r5, [\pair, #12]
    ldr r6, [\pair, #16]
    ldr r7, [\pair, #20]
    ldr r0, [\pair, #24]!
    finish \sum0, r3, r4, r5
    finish \sum1, r6, r7, r0
.endm

    .p2align 2      @ adr counts from a whole word, so the section must start on one
    push {{r6, r7}}
    ldm r0, {{r0-r6}}
    push {{r0-r6}}
    .if {size} != 28
        .error "the copy takes 7 words"
    .endif
    ldr r0, [sp, #{x}]
    ldr r4, [sp, #{groups}]
    ldr r1, [sp, #{pairs}]
    ldr r3, [sp, #{pair_step}]
    ldr r5, [sp, #{shared_scale}]
    add lr, r0, r4, lsl #2
    cmp r5, #1
    sbc lr, lr, #0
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
    blo 21b
    bhi 24f
    ldr r7, [sp, #{shared_scale}]
    ldr r12, [sp, #{out}]
    ldr r6, [sp, #{out_end}]
    ldr r0, [sp, #{x}]
    ldr r3, [sp, #{pair_step}]
    ldr r4, [r7]
    ldr r5, [r7, #4]
    ldr r7, [r7, #8]
    .irp sum, r8, r9, r10, r11
        finish \sum, r4, r5, r7
    .endr
23:
    str r12, [sp, #{out}]
    mov r1, r2
    cmp r12, r6
    bne 20b
    b 25f
24:
    ldr r12, [sp, #{out}]
    finish_pair r1, r8, r9
    finish_pair r2, r10, r11
    ldr r6, [sp, #{out_end}]
    ldr r0, [sp, #{x}]
    ldr r3, [sp, #{pair_step}]
    b 23b
25:
    add sp, #{size}
    pop {{r6, r7}}

.irp name, multiply_wide, multiply_four, multiply_group, finish, finish_pair
    .purgem \name
.endr
