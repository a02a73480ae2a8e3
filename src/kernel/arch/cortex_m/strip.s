@ Four rows of a product, as 4x4 tiles from left to right. matmul.rs describes the operands.
@
@ r11      the Strip            lr       the tile's first column
@ r0-r3    the four rows of a   r4-r7    the four columns of b
@ r8, r9   the bytes that one step of depth moves in a and in b
@ s0-s15   the sums, by rows    s16-s19, s20-s23   one step of a and of b

@ Loads a step from four lines that each run along the depth.
.macro load_lines s0, s1, s2, s3, p0, p1, p2, p3, offset
    vldr \s0, [\p0, #\offset]
    vldr \s1, [\p1, #\offset]
    vldr \s2, [\p2, #\offset]
    vldr \s3, [\p3, #\offset]
.endm

@ Loads a step whose four values are neighbours.
.macro load_run s0, s1, s2, s3, pointer
    vldr \s0, [\pointer]
    vldr \s1, [\pointer, #4]
    vldr \s2, [\pointer, #8]
    vldr \s3, [\pointer, #12]
.endm

.macro advance p0, p1, p2, p3, bytes
    .irp pointer, \p0, \p1, \p2, \p3
        add \pointer, \pointer, \bytes
    .endr
.endm

@ Turns p0 and a stride in p3 into four pointers.
.macro spread p0, p1, p2, p3
    adds \p1, \p0, \p3
    adds \p2, \p1, \p3
    adds \p3, \p2, \p3
.endm

@ Works in pairs, so that no result is needed by the very next instruction.
.macro accumulate_row a, sum0, sum1, sum2, sum3
    vmul.f32 s24, \a, s20
    vmul.f32 s25, \a, s21
    vadd.f32 \sum0, \sum0, s24
    vadd.f32 \sum1, \sum1, s25
    vmul.f32 s24, \a, s22
    vmul.f32 s25, \a, s23
    vadd.f32 \sum2, \sum2, s24
    vadd.f32 \sum3, \sum3, s25
.endm

.macro accumulate
    accumulate_row s16, s0, s1, s2, s3
    accumulate_row s17, s4, s5, s6, s7
    accumulate_row s18, s8, s9, s10, s11
    accumulate_row s19, s12, s13, s14, s15
.endm

@ Loads or stores a tile at r0 whose rows are runs, r3 bytes apart.
.macro move_runs operation
    \operation r0, {{s0-s3}}
    add r0, r3
    \operation r0, {{s4-s7}}
    add r0, r3
    \operation r0, {{s8-s11}}
    add r0, r3
    \operation r0, {{s12-s15}}
.endm

.macro move_column operation, s0, s1, s2, s3
    \operation \s0, [r0]
    \operation \s1, [r1]
    \operation \s2, [r2]
    \operation \s3, [r3]
.endm

@ Loads or stores a tile at r0 whose rows are r3 bytes apart and whose columns are r4.
.macro move_scattered operation
    spread r0, r1, r2, r3
    move_column \operation, s0, s4, s8, s12
    advance r0, r1, r2, r3, r4
    move_column \operation, s1, s5, s9, s13
    advance r0, r1, r2, r3, r4
    move_column \operation, s2, s6, s10, s14
    advance r0, r1, r2, r3, r4
    move_column \operation, s3, s7, s11, s15
.endm

    push {{r6, r7}}
    ldrd r8, r9, [r11, #{steps}]
    mov lr, #0

20: @ The next tile.
    ldr r0, [r11, #{start}]
    cmp r0, #0
    bne 30f
    .irp pair, d0, d1, d2, d3, d4, d5, d6, d7
        vmov \pair, r0, r0
    .endr
21: @ The sums have their starting values.
    ldm r11, {{r0, r3, r4, r7, r10, r12}}
    mla r4, lr, r7, r4
    spread r0, r1, r2, r3
    cmp r12, #0
    bne 40f
22: @ Layout::LinesByRuns.
    .irp offset, 0, 4, 8, 12
        load_lines s16, s17, s18, s19, r0, r1, r2, r3, \offset
        load_run s20, s21, s22, s23, r4
        add r4, r9
        accumulate
    .endr
    .irp pointer, r0, r1, r2, r3
        adds \pointer, #16
    .endr
    subs r10, #1
    bne 22b
23: @ The sums are complete.
    ldr r0, [r11, #{out}]
    ldr r3, [r11, #{out} + 4]
    ldr r4, [r11, #{out} + 8]
    ldr r5, [r11, #{columns}]
    mla r0, lr, r4, r0
    cmp r4, #4
    bne 32f
    move_runs vstmia
24: @ The sums are stored.
    add lr, #4
    cmp lr, r5
    bne 20b
    b 50f

30: @ Starting values.
    ldrd r3, r4, [r11, #{start} + 4]
    mla r0, lr, r4, r0
    cmp r4, #4
    bne 31f
    move_runs vldmia
    b 21b
31:
    move_scattered vldr
    b 21b
32:
    move_scattered vstr
    b 24b

40: @ The other layouts, and any with single steps.
    cmp r12, #{runs_by_runs}
    beq 44f
    spread r4, r5, r6, r7
    cmp r12, #{lines_by_lines}
    beq 43f
    ldr r12, [r11, #{single_steps}]
    cmp r12, #0
    beq 23b
41: @ Single steps, for any strides.
    load_lines s16, s17, s18, s19, r0, r1, r2, r3, 0
    load_lines s20, s21, s22, s23, r4, r5, r6, r7, 0
    advance r0, r1, r2, r3, r8
    advance r4, r5, r6, r7, r9
    accumulate
    subs r12, #1
    bne 41b
    @ Then the unrolled turns, if there are any.
    cmp r10, #0
    beq 23b
    ldr r12, [r11, #{layout}]
    cmp r12, #{lines_by_lines}
    blo 22b
    bhi 44f
43: @ Layout::LinesByLines.
    .irp offset, 0, 4, 8, 12
        load_lines s16, s17, s18, s19, r0, r1, r2, r3, \offset
        load_lines s20, s21, s22, s23, r4, r5, r6, r7, \offset
        accumulate
    .endr
    .irp pointer, r0, r1, r2, r3, r4, r5, r6, r7
        adds \pointer, #16
    .endr
    subs r10, #1
    bne 43b
    b 23b
44: @ Layout::RunsByRuns.
    .rept 4
        load_run s16, s17, s18, s19, r0
        load_run s20, s21, s22, s23, r4
        add r0, r8
        add r4, r9
        accumulate
    .endr
    subs r10, #1
    bne 44b
    b 23b

50:
    pop {{r6, r7}}

.irp name, load_lines, load_run, advance, spread, accumulate_row, accumulate, move_runs, move_column, move_scattered
    .purgem \name
.endr
