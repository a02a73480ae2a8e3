@ Every tile of two pixels by four outputs, a group of outputs at a time. It is entered with the Filters in r0, the
@ first result in r1 and the first group in r9.
@
@ r0, r2, r4, r6      the first pixel's sums      r8, r10, r12, lr   the second's; vmlava takes only even registers
@ r1, r3              the patches                 r5, r9             the weights, and the end of their group
@ r7                  the result                  r11                the TileFrame
@ q0, q1              the patches' vectors        q2                 the weights'
@ q3, q4              mantissas and shifts        q5-q7              the zero point and the bounds
@ p0                  the group's outputs that exist

    push {{r6, r7}}
    mov r7, r1
    ldm r0, {{r0, r1, r2}}
    vdup.32 q5, r0
    ldr r3, [r11, #{entry}]
    vdup.32 q6, r1
    adr.w r0, 4f
    vdup.32 q7, r2
    movs r1, #14 * 4            @ the bytes in a step
    mla r0, r1, r3, r0
    orr r0, r0, #1
    str r0, [r11, #{entry}]

2:  add r0, r11, #{x}
    ldm r0, {{r1, r3, r4, r6, r8, r10, r12}}
    vldrw.u32 q3, [r4]
    vctp.32 r6
    vldrw.u32 q4, [r4, #16]
    add r4, r8
    subs r6, #4
    strd r4, r6, [r11, #{scales}]
    mov r5, r9
    add r9, r12
    add r10, r7
    strd r10, r5, [r11, #{out_end}]

3:  ldm r5, {{r0, r2, r4, r6}}
    ldm r5!, {{r8, r10, r12, lr}}
    vldrb.u8 q0, [r1]
    ldr pc, [r11, #{entry}]

@ Each load lies between two multiplies, which hide it.
.balign 4                       @ or adr may be off by a halfword
4:
.rept {unrolled}
    vldrb.u8 q2, [r5], #16
    vmlava.s8 r0, q0, q2
    vldrb.u8 q1, [r3], #16
    vmlava.s8 r8, q1, q2
    vldrb.u8 q2, [r5], #16
    vmlava.s8 r2, q0, q2
    vmlava.s8 r10, q1, q2
    vldrb.u8 q2, [r5], #16
    vmlava.s8 r4, q0, q2
    vmlava.s8 r12, q1, q2
    vldrb.u8 q2, [r5], #16
    vmlava.s8 r6, q0, q2
    vldrb.u8 q0, [r1, #16]!
    vmlava.s8 lr, q1, q2
.endr
    cmp r5, r9
    bne 4b

    vmov q0[2], q0[0], r0, r4
    vmov q0[3], q0[1], r2, r6
    vqrdmulh.s32 q0, q0, q3
    vmov q1[2], q1[0], r8, r12
    vmov q1[3], q1[1], r10, lr
    scale q0, q4, q2
    vqrdmulh.s32 q1, q1, q3
    vqadd.s32 q0, q0, q5
    ldm r11, {{r0, r2, r4, r5}}
    vmax.s32 q0, q0, q6
    add r1, r0
    scale q1, q4, q2
    add r3, r0
    vmin.s32 q0, q0, q7
    adds r6, r7, r2
    vqadd.s32 q1, q1, q5
    vmax.s32 q1, q1, q6
    vpsttt
    vstrbt.32 q0, [r7]
    vmint.s32 q1, q1, q7
    vstrbt.32 q1, [r6]
    adds r7, r6, r2
    cmp r7, r4
    bne 3b

    ldr r0, [r11, #{out_bytes}]
    ldr r6, [r11, #{outputs_left}]
    subs r7, r7, r0
    adds r7, #4
    cmp r6, #0
    bgt 2b
    pop {{r6, r7}}
