@ Every row of a strip, as tiles from the last row to the first. The final tile overlaps the one before it rather
@ than reach beyond the rows.
@
@ r11      the Contraction          s26, s27   the tile's first row, and the Strip
@ r0-r3    four rows of the filter  r4-r7      four columns of the source, or four rows of one column
@ r9, r10  what a turn adds to the source and to the filter
@ r8, r12, lr   the turns left in each loop
@ s0-s15   the sums, by columns     s16-s19, s20-s23   one step of the filter and of the source

@ Turns p0 into the addresses of the tile's rows, given its first row in lr and its lanes in r8-r10.
.macro spread p0, p1, p2, p3, operand
    ldr \p3, [r11, #{row_steps} + \operand]
    mla \p0, lr, \p3, \p0
    mla \p1, r8, \p3, \p0
    mla \p2, r9, \p3, \p0
    mla \p3, r10, \p3, \p0
.endm

@ The tile's other rows, counted from its first: 1, 2 and 3. With fewer rows than that, the last is repeated.
.macro load_lanes
    ldr r9, [r11, #{rows}]
    sub r10, r9, #1
    usat r8, #1, r10
    usat r10, #2, r10
    usat r9, #2, r9
    sub r9, #1
.endm

.macro move_rows operation, s0, s1, s2, s3
    \operation \s0, [r0]
    \operation \s1, [r1]
    \operation \s2, [r2]
    \operation \s3, [r3]
.endm

@ Moves the filter's rows, and these pointers into the source.
.macro advance sources:vararg
    .irp pointer, r0, r1, r2, r3
        add \pointer, r10
    .endr
    .irp pointer, \sources
        add \pointer, r9
    .endr
.endm

@ Works in pairs, so that no result is needed by the very next instruction.
.macro accumulate sum0, sum1, sum2, sum3, value0, value1, value2, value3
    vmul.f32 s24, s16, \value0
    vmul.f32 s25, s17, \value1
    vadd.f32 \sum0, \sum0, s24
    vadd.f32 \sum1, \sum1, s25
    vmul.f32 s24, s18, \value2
    vmul.f32 s25, s19, \value3
    vadd.f32 \sum2, \sum2, s24
    vadd.f32 \sum3, \sum3, s25
.endm

.macro four_columns
    vldr s21, [r5]
    vldr s22, [r6]
    vldr s23, [r7]
    accumulate s0, s1, s2, s3, s20, s20, s20, s20
    accumulate s4, s5, s6, s7, s21, s21, s21, s21
    accumulate s8, s9, s10, s11, s22, s22, s22, s22
    accumulate s12, s13, s14, s15, s23, s23, s23, s23
.endm

.macro two_columns
    vldr s21, [r5]
    accumulate s0, s1, s2, s3, s20, s20, s20, s20
    accumulate s4, s5, s6, s7, s21, s21, s21, s21
.endm

.macro one_column
    accumulate s0, s1, s2, s3, s20, s20, s20, s20
.endm

@ One column, where each row has its own source.
.macro own_sources
    vldr s21, [r5]
    vldr s22, [r6]
    vldr s23, [r7]
    accumulate s0, s1, s2, s3, s20, s21, s22, s23
.endm

@ Runs `step` through the depth.
.macro sum step, sources:vararg
    ldr lr, [r11, #{outer}]
    cmp lr, #0
    beq 30f
2:  ldr r12, [r11, #{middle}]
3:  ldm r11, {{r8-r10}}
4:  move_rows vldr, s16, s17, s18, s19
    vldr s20, [r4]
    \step
    advance \sources
    subs r8, #1
    bne 4b
    ldrd r9, r10, [r11, #{middle} + 4]
    advance \sources
    subs r12, #1
    bne 3b
    ldrd r9, r10, [r11, #{outer} + 4]
    advance \sources
    subs lr, #1
    bne 2b
.endm

@ Starts a column's sums where the first column's start.
.macro copy_start sum0, sum1, sum2, sum3
    vmov.f32 \sum0, s0
    vmov.f32 \sum1, s1
    vmov.f32 \sum2, s2
    vmov.f32 \sum3, s3
.endm

@ Stores the column at r0. The tile's first row is r5 bytes on, and the others are r6, r7 and r4 from that.
@ It keeps the flags.
.macro store_column s0, s1, s2, s3
    add r0, r5
    add r1, r0, r6
    add r2, r0, r7
    add r3, r0, r4
    move_rows vstr, \s0, \s1, \s2, \s3
.endm

    push {{r6, r7}}
    ldr lr, [r11, #{rows}]
    load_lanes

20: @ The next tile, which ends before row lr.
    sub lr, #4
    usat lr, #31, lr
    vmov s26, s27, lr, r12
    ldr r0, [r11, #{first} + {start}]
    spread r0, r1, r2, r3, {start}
    move_rows vldr, s0, s1, s2, s3
    ldr r0, [r11, #{first} + {filter}]
    spread r0, r1, r2, r3, {filter}
    ldm r12, {{r4-r7}}
    ldr r12, [r12, #{count}]
    cmp r12, #1
    bne 22f
    ldr r7, [r11, #{row_steps} + {source}]
    cmp r7, #0
    beq 21f
    spread r4, r5, r6, r7, {source}
    sum own_sources, r4, r5, r6, r7
    b 30f
21:
    sum one_column, r4
    b 30f
22:
    copy_start s4, s5, s6, s7
    cmp r12, #2
    bne 23f
    sum two_columns, r4, r5
    b 30f
23:
    copy_start s8, s9, s10, s11
    copy_start s12, s13, s14, s15
    sum four_columns, r4, r5, r6, r7

30: @ The sums are complete.
    vmov lr, r12, s26, s27
    load_lanes
    ldr r4, [r11, #{row_steps} + {out}]
    ldr r0, [r12, #{outs}]
    mul r5, r4, lr
    mul r6, r4, r8
    mul r7, r4, r9
    mul r4, r4, r10
    store_column s0, s1, s2, s3
    ldr r0, [r12, #{count}]
    cmp r0, #2
    blo 31f
    ldr r0, [r12, #{outs} + 4]
    store_column s4, s5, s6, s7
    beq 31f
    ldr r0, [r12, #{outs} + 8]
    store_column s8, s9, s10, s11
    ldr r0, [r12, #{outs} + 12]
    store_column s12, s13, s14, s15
31:
    cmp lr, #0
    bne 20b
    pop {{r6, r7}}

.irp name, spread, load_lanes, move_rows, advance, accumulate, sum, copy_start, store_column
    .purgem \name
.endr
.irp name, four_columns, two_columns, one_column, own_sources
    .purgem \name
.endr
