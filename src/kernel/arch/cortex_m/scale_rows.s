@ The last rows of a product, eight columns at a time. It starts with the Product in r11 and the first row in r1.
@
@ r0, r2, r4   a, b and out     r1, r3, r8   the bytes to the next step or row of each     r9   the start, or 0
@ r5       the rows of a pass   r6       the next pass's row                               r10  the depth
@ lr, r7   4 times the first of these columns, and of the last eight
@ s0-s7    one step of b        s8-s15   the sums        s16   one step of a        s18-s25   the starting values

.macro accumulate sum0, sum1, sum2, sum3, value0, value1, value2, value3
    .irp value, \value0, \value1, \value2, \value3
        vmul.f32 \value, \value, s16
    .endr
    vadd.f32 \sum0, \sum0, \value0
    vadd.f32 \sum1, \sum1, \value1
    vadd.f32 \sum2, \sum2, \value2
    vadd.f32 \sum3, \sum3, \value3
.endm

@ Single loads in a row take a cycle less than a load of eight and another.
.macro step
    add r2, r3
    vldr s16, [r0]
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
        vldr s\index, [r2, #4 * \index]
    .endr
    add r0, r1
    accumulate s8, s9, s10, s11, s0, s1, s2, s3
    accumulate s12, s13, s14, s15, s4, s5, s6, s7
.endm

    push {{r6, r7}}
    mov r6, r1
18: @ The next pass takes one row, or all of them if the depth is 1 and there is no start.
    lsls r7, r6, #2
    add r1, r11, #{start}
    ldm r1, {{r1-r4, r8}}
    cbz r1, 17f
    mla r1, r7, r2, r1
17:
    mov r9, r1
    mla r4, r7, r8, r4
    lsl r8, #2
    ldm r11, {{r0, r1, r2, r3, r5, r10}}
    mla r3, r7, r5, r3
    sub r7, r1, #8
    lsls r7, #2
    mov r1, r10
    mov r10, r2
    subs r2, #1
    orrs r2, r9
    itte eq
    moveq r1, r5
    subeq r5, r0, r6
    movne r5, #1
    add r6, r5
    mov r0, r3
    ldrd r2, r3, [r11, #{b}]
    lsls r1, #2
    lsls r3, #2
    mov lr, #0
    .irp pair, d9, d10, d11, d12
        vmov \pair, lr, lr
    .endr
19: @ The next eight columns.
    push {{r0, r2, r4, r5}}
    add r2, lr
    add r4, lr
    vldmia r2, {{s0-s7}}
    cmp r9, #0
    beq 20f
    add r12, r9, lr
    vldmia r12, {{s18-s25}}
20: @ The first step of depth, for each row.
    vldr s16, [r0]
    add r0, r1
    vmul.f32 s8, s16, s0; vmul.f32 s9, s16, s1; vmul.f32 s10, s16, s2; vmul.f32 s11, s16, s3
    vmul.f32 s12, s16, s4; vmul.f32 s13, s16, s5; vmul.f32 s14, s16, s6; vmul.f32 s15, s16, s7
    vadd.f32 s8, s8, s18; vadd.f32 s9, s9, s19; vadd.f32 s10, s10, s20; vadd.f32 s11, s11, s21
    vadd.f32 s12, s12, s22; vadd.f32 s13, s13, s23; vadd.f32 s14, s14, s24; vadd.f32 s15, s15, s25
    .irp index, 8, 9, 10, 11, 12, 13, 14, 15
        vstr s\index, [r4, #4 * (\index - 8)]
    .endr
    add r4, r8
    subs r5, #1
    bne 20b

    @ The other steps, two a turn, for the only row.
    lsrs r5, r10, #1
    beq 23f
    bcc 22f
21:
    step
22:
    step
    subs r5, #1
    bne 21b
    sub r4, r8
    vstmia r4, {{s8-s15}}
23: @ Columns that are left over go with some that came before.
    pop {{r0, r2, r4, r5}}
    add lr, #32
    subs r12, lr, r7
    bls 19b
    mov lr, r7
    cmp r12, #32
    bne 19b
    ldr r0, [r11]
    cmp r6, r0
    bne 18b
    pop {{r6, r7}}

.purgem accumulate
.purgem step
