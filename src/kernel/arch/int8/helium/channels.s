@ Depthwise results, sixteen channels at a time. Two taps' products are added as halfwords before they are widened.
@
@ r0       the tap                   r1, r2   the result, and the bytes left
@ r3       the group                 r4, r9   the first distance, and the next
@ r5       the pairs of taps         r8       2^15, by which vqdmlah adds the top half of each word
@ q0-q3    the sums: qn has channels n, n + 4, n + 8 and n + 12
@ q5       the next weights, and after the last tap the first mantissas
@
@ With three rows of three taps, r4 and r5 are the distances along a row and to the next, and r9 is past the last.

@ Adds the two taps that lie at these distances.
.macro add_pair first, second
    add r0, \first
    vldrb.u8 q4, [r0]
    add r0, \second
    vmullb.s8 q6, q4, q5
    vldrb.u8 q7, [r0]
    vmullt.s8 q4, q4, q5
    vldrb.u8 q5, [r3], #16
    vmullb.s8 q7, q7, q5
    vadd.i16 q6, q6, q7
    vldrb.u8 q7, [r0]           @ again, for want of a ninth register
    vqdmlah.s32 q2, q6, r8
    vmovlb.s16 q6, q6
    vmullt.s8 q7, q7, q5
    vadd.i16 q7, q7, q4
    vqdmlah.s32 q3, q7, r8
    vadd.i32 q0, q0, q6
    vmovlb.s16 q7, q7
    vldrb.u8 q5, [r3], #16
    vadd.i32 q1, q1, q7
.endm

.if {three_by_three}
    add r9, r4, #8 * 4
    ldrd r4, r5, [r4, #4]
.endif

2:  vldrb.u8 q4, [r0]
    vldrb.u8 q5, [r3, #64]
    vmullb.s8 q6, q4, q5
    vldrw.u32 q2, [r3, #32]
    vmullt.s8 q7, q4, q5
    vldrw.u32 q3, [r3, #48]
    vqdmlah.s32 q2, q6, r8
    vldrw.u32 q1, [r3, #16]
    vmovlb.s16 q6, q6
    vldrw.u32 q0, [r3], #80
    vqdmlah.s32 q3, q7, r8
    vmovlb.s16 q7, q7
    vadd.i32 q0, q0, q6
    vldrb.u8 q5, [r3], #16
    vadd.i32 q1, q1, q7

.if {three_by_three}
    add_pair r4, r4
    add_pair r5, r4
    add_pair r4, r5
    add_pair r4, r4
.else
    mov r9, r4
    wls lr, r5, 4f
3:  ldrd r10, r11, [r9], #8
    add_pair r10, r11
    le lr, 3b
.endif

4:  vqrdmulh.s32 q0, q0, q5
    vldrw.u32 q4, [r3], #16
    scale q0, q4, q6
.irp sums, q1, q2, q3
    vldrw.u32 q5, [r3], #16
    vqrdmulh.s32 \sums, \sums, q5
    vldrw.u32 q4, [r3], #16
    scale \sums, q4, q6
.endr
    ldm r9, {{r10, r11, r12}}   @ the Finish
    vqmovnb.s32 q0, q0
    vdup.8 q4, r11
    vqmovnt.s32 q0, q2
    vdup.8 q5, r12
    vqmovnb.s32 q1, q1
    vqadd.s16 q0, q0, r10
    vqmovnt.s32 q1, q3
    vqadd.s16 q1, q1, r10
    vqmovnb.s16 q0, q0
    vctp.8 r2
    vqmovnt.s16 q0, q1
    ldm r3!, {{r10, r11, r12}}  @ the Link
    vmax.s8 q0, q0, q4
    add r0, r10
    vmin.s8 q0, q0, q5
    add r3, r12
@ Lanes past a pixel's channels land on later pixels, which are written afterwards.
    vpst
    vstrbt.8 q0, [r1]
    add r1, r11
    subs r2, r2, r11
    bgt 2b
.purgem add_pair
