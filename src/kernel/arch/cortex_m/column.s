@ The top rows of one column of a product, four at a time. matmul.rs describes the operands.
@
@ r11      the Product          lr       4 times the column
@ r0-r3    four elements down a matrix   r8, r9, r10, r12   4 times their rows
@ s0-s3    the sums             [sp]     4 times the last row, then the Matrix of starting values or 0
@
@ Where fewer than four rows are left, the last is repeated. The repeats compute the same sum, and store
@ it in the same place.

@ Turns the data in r4 and the row stride in r5 into r0-r3.
.macro point_to_rows
    mla r0, r8, r5, r4
    mla r1, r9, r5, r4
    mla r2, r10, r5, r4
    mla r3, r12, r5, r4
.endm

@ Loads or stores the sums, in the Matrix that r4 points to.
.macro move_sums operation
    ldm r4, {{r4, r5, r6}}
    mla r4, lr, r6, r4
    point_to_rows
    \operation s0, [r0]
    \operation s1, [r1]
    \operation s2, [r2]
    \operation s3, [r3]
.endm

@ Two rows take turns, so that no result is needed by the very next instruction.
.macro step upper, lower, factor, upper_sum, lower_sum
    vmul.f32 \upper, \upper, \factor
    vmul.f32 \lower, \lower, \factor
    vadd.f32 \upper_sum, \upper_sum, \upper
    vadd.f32 \lower_sum, \lower_sum, \lower
.endm

.macro eight_steps upper, lower, sums:vararg
    vldmia \upper!, {{s12-s19}}
    vldmia \lower!, {{s20-s27}}
    step s12, s20, s4, \sums
    step s13, s21, s5, \sums
    step s14, s22, s6, \sums
    step s15, s23, s7, \sums
    step s16, s24, s8, \sums
    step s17, s25, s9, \sums
    step s18, s26, s10, \sums
    step s19, s27, s11, \sums
.endm

    push {{r0, r1, r6, r7}}
    mov r12, #-4

20: @ The next four rows.
    ldrd r0, r4, [sp]
    add r8, r12, #4
    add r9, r12, #8
    add r10, r12, #12
    add r12, r12, #16
    cmp r12, r0
    bls 21f
    mov r12, r0
    cmp r10, r0
    it hi
    movhi r10, r0
    cmp r9, r0
    it hi
    movhi r9, r0
21:
    vmov d0, r4, r4
    vmov d1, r4, r4
    cbz r4, 22f
    move_sums vldr
22: @ The sums have their starting values. r4 becomes b, r7 the depth, r6 the stride of a along it, and r5
    @ the bytes of b.
    add r4, r11, #{a}
    ldm r4, {{r4, r5, r6}}
    point_to_rows
    add r4, r11, #{b}
    ldm r4, {{r4, r5, r7}}
    mla r4, lr, r7, r4
    ldr r7, [r11, #{depth}]
    lsls r5, #2
    cmp r6, #1
    bne 25f
    cmp r5, #4
    bne 29f
    subs r7, #8
    blt 24f
23: @ The rows of a run along the depth. Eight steps a turn; r6 is 1 more than the turns that must gather b.
    vldmia r4!, {{s4-s11}}
28:
    eight_steps r0, r1, s0, s1
    eight_steps r2, r3, s2, s3
    subs r7, #8
    bge 23b
24:
    cmp r6, #1
    bne 30f
    and r7, #7
25:
    cbz r7, 27f
26: @ Single steps, for any strides.
    vldr s4, [r4]
    vldr s12, [r0]
    vldr s13, [r1]
    vldr s14, [r2]
    vldr s15, [r3]
    step s12, s13, s4, s0, s1
    step s14, s15, s4, s2, s3
    .irp pointer, r0, r1, r2, r3
        add \pointer, \pointer, r6, lsl #2
    .endr
    add r4, r5
    subs r7, #1
    bne 26b
27: @ The sums are complete.
    add r4, r11, #{out}
    move_sums vstr
    ldr r0, [sp]
    cmp r12, r0
    bne 20b
    b 31f
29:
    add r6, r6, r7, lsr #3
    and r7, #7
    b 24b
30:
    subs r6, #1
    .irp value, s4, s5, s6, s7, s8, s9, s10, s11
        vldr \value, [r4]
        add r4, r5
    .endr
    b 28b
31:
    pop {{r0, r1, r6, r7}}

.irp name, point_to_rows, move_sums, step, eight_steps
    .purgem \name
.endr
