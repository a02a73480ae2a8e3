@ One pixel, eight outputs at a time. It is entered with the Filters in r0 and the result in r2.
@
@ r0, r2, r4, r6, r8, r10, r12, lr   the sums
@ r1, r9   the patch, and its end    r3      the Scales
@ r5       the weights               r7      the result
@ r11      the DotFrame              q5-q7   the zero point and the bounds, as halfwords

    push {{r6, r7}}
    mov r7, r2
    ldm r0, {{r0, r2, r4}}
    vdup.16 q5, r0
    ldr r6, [r11, #{entry}]
    vdup.16 q6, r2
    adr.w r0, 4f
    vdup.16 q7, r4
    movs r2, #17 * 4            @ the bytes in a step
    mla r0, r2, r6, r0
    orr r0, r0, #1
    str r0, [r11, #{entry}]

2:  ldm r5!, {{r0, r2, r4, r6, r8, r10, r12, lr}}
    ldr pc, [r11, #{entry}]
.balign 4                       @ or adr may be off by a halfword
4:
.rept {unrolled}
    vldrb.u8 q0, [r1], #16
.irp sum, r0, r2, r4, r6, r8, r10, r12, lr
    vldrb.u8 q1, [r5], #16
    vmlava.s8 \sum, q0, q1
.endr
.endr
    cmp r1, r9
    bne 4b

    vmov q0[2], q0[0], r0, r8
    vldrw.u32 q3, [r3]
    vmov q0[3], q0[1], r4, r12
    vqrdmulh.s32 q0, q0, q3
    vldrw.u32 q4, [r3, #16]
    vmov q1[2], q1[0], r2, r10
    vldrw.u32 q3, [r3, #32]
    vmov q1[3], q1[1], r6, lr
    scale q0, q4, q2
    vqrdmulh.s32 q1, q1, q3
    vldrw.u32 q4, [r3, #48]
    vqmovnb.s32 q0, q0
    ldm r11, {{r1, r2, r4}}
    scale q1, q4, q2
    add r3, r2
    vqmovnt.s32 q0, q1
    vctp.16 r4
    vqadd.s16 q0, q0, q5
    subs r4, #8
    vmax.s16 q0, q0, q6
    str r4, [r11, #{outputs_left}]
    vmin.s16 q0, q0, q7
    vpst
    vstrbt.16 q0, [r7], #8
    bgt 2b
    pop {{r6, r7}}
