@ A product as 4x4 tiles, in strips of four rows from left to right.
@
@ r11      the Product          lr       4 times the tile's first column
@ r0-r3    the four rows of a   r4-r7    the four columns of b
@ r8, r9   the bytes that one step of depth moves in a and in b
@ s0-s15   the sums, by rows    s16-s19, s20-s23   one step of a and of b
@
@ [sp]       the strip in a, a's row stride in bytes, b, b's column stride, the turns, and where a tile's work starts
@ [sp, #24]  the strip in out, and 4 times its first row
@ [sp, #32]  4 times the last row and column that a tile can start at, where the loop starts, the steps that a's lines
@            start back by, and 4 if tiles may overlap
@
@ The four values that one step of depth takes from a, and from b, lie in four lines that each run along the depth, or
@ in one run. Each pairing has an unrolled loop, whose turns count up to 0. Its first turn skips the steps that the
@ depth does not fill, and its lines start as far back.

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

@ Loads or stores a tile at r0 whose rows are runs, r3 elements apart.
.macro move_runs operation
    \operation r0, {{s0-s3}}
    add r0, r0, r3, lsl #2
    \operation r0, {{s4-s7}}
    add r0, r0, r3, lsl #2
    \operation r0, {{s8-s11}}
    add r0, r0, r3, lsl #2
    \operation r0, {{s12-s15}}
.endm

    push {{r6, r7}}
    @ The rows, columns and depth; a in r3-r5, and b in r6-r8; the start's address in r9, and out's in lr.
    ldm r11, {{r0-r10, r12, lr}}
    .irp length, r0, r1
        subs \length, #4
        lsls \length, #2
    .endr
    subs lr, r9
    it ne
    movne lr, #4
    @ r3 becomes the place in the table of routes, r9 the steps to go back by, and r10 the turns.
    movs r3, #6
    cbz r2, 18f
    rsb r12, r2, #0
    and r9, r12, #3
    asr r10, r12, #2
    cmp r8, #1
    bne 16f
    mov r3, r9
    cmp r5, #1
    beq 18f
    orr r3, #6
    subs r3, #2
    asr r10, r12, #1
    cmp r4, #1
    beq 17f
16:
    cmp r5, #1
    itttt eq
    cmpeq r7, #1
    addeq r3, r9, #7
    subeq r6, r6, r9, lsl #2
    beq 18f
    movs r3, #11
    mov r10, r2
17:
    mov r9, #0
18:
    adr r2, 50f
    cmp r3, #7
    ldrsh r3, [r2, r3, lsl #1]
    add r3, r2
    push {{r0, r1, r3, r9, lr}}
    ite lo
    movlo r12, r3
    adrhs r12, 42f
    lsls r4, #2
    sub sp, #8
    push {{r0, r4, r6, r8, r10, r12}}
    lsl r8, r5, #2
    lsl r9, r7, #2
    movs r0, #0

19: @ The next strip.
    ldrd r1, r2, [r11, #{a}]
    ldrd r3, r4, [r11, #{out}]
    ldr r5, [sp, #44]
    sub r1, r1, r5, lsl #2
    mla r1, r0, r2, r1
    mla r3, r0, r4, r3
    str r1, [sp]
    str r3, [sp, #24]
    str r0, [sp, #28]
    mov lr, #0
20: @ The next tile.
    ldr r0, [r11, #{start}]
    cmp r0, #0
    bne 30f
    .irp pair, d0, d1, d2, d3, d4, d5, d6, d7
        vmov \pair, r0, r0
    .endr
21: @ The sums have their starting values.
    ldm sp, {{r0, r3, r4, r7, r10, r12}}
    mla r4, lr, r7, r4
    spread r0, r1, r2, r3
    mov pc, r12
22: @ Lines by runs.
    .irp offset, 0, 4, 8, 12
    6\offset:
        load_lines s16, s17, s18, s19, r0, r1, r2, r3, \offset
        load_run s20, s21, s22, s23, r4
        add r4, r9
        accumulate
    .endr
    .irp pointer, r0, r1, r2, r3
        adds \pointer, #16
    .endr
    adds r10, #1
    bne 22b
23: @ The sums are complete.
    ldr r0, [sp, #24]
    ldr r5, [sp, #36]
    ldr r3, [r11, #{out} + 4]
    ldr r4, [r11, #{out} + 8]
    mla r0, lr, r4, r0
    cmp r4, #1
    bne 32f
    move_runs vstmia
24: @ The sums are stored.
    add lr, #16
    cmp lr, r5
    bls 20b
    @ A tile that would reach one past the end may go back over the one before.
    ldr r2, [sp, #48]
    sub r0, lr, r5
    mov lr, r5
    cmp r0, r2
    bls 20b
    ldrd r0, r1, [sp, #28]
    adds r0, #16
    subs r3, r0, r1
    bls 19b
    mov r0, r1
    cmp r3, r2
    bls 19b
    add sp, #52
    pop {{r6, r7}}
    b 51f

30: @ Starting values.
    ldr r1, [sp, #28]
    ldr r3, [r11, #{start} + 4]
    ldr r4, [r11, #{start} + 8]
    mla r0, r1, r3, r0
    mla r0, lr, r4, r0
    cmp r4, #1
    bne 31f
    move_runs vldmia
    b 21b
31:
    lsls r3, #2
    lsls r4, #2
    spread r0, r1, r2, r3
    load_lines s0, s4, s8, s12, r0, r1, r2, r3, 0
    advance r0, r1, r2, r3, r4
    load_lines s1, s5, s9, s13, r0, r1, r2, r3, 0
    advance r0, r1, r2, r3, r4
    load_lines s2, s6, s10, s14, r0, r1, r2, r3, 0
    advance r0, r1, r2, r3, r4
    load_lines s3, s7, s11, s15, r0, r1, r2, r3, 0
    b 21b

32: @ A result whose rows are not runs goes by way of the stack.
    mov r12, sp
    vpush {{s0-s15}}
    add r10, r4, r4, lsl #1
33:
    pop {{r1, r2, r6, r7}}
    str r1, [r0]
    str r2, [r0, r4, lsl #2]
    str r6, [r0, r4, lsl #3]
    str r7, [r0, r10, lsl #2]
    add r0, r0, r3, lsl #2
    cmp sp, r12
    bne 33b
    b 24b

41: @ Runs by runs.
    .irp offset, 0, 4
    7\offset:
        load_run s16, s17, s18, s19, r0
        load_run s20, s21, s22, s23, r4
        add r0, r8
        add r4, r9
        accumulate
    .endr
    adds r10, #1
    bne 41b
    b 23b
42:
    lsls r7, #2
    spread r4, r5, r6, r7
    cmn r10, #0
    ldr r12, [sp, #40]
    mov pc, r12
44: @ Single steps, for any strides, count down, and borrow the first step of the next loop.
    advance r0, r1, r2, r3, r8
    advance r4, r5, r6, r7, r9
45:
    subs r10, #1
43: @ Lines by lines. Its own turns leave the carry and zero flags clear.
    .irp offset, 0, 4, 8, 12
    8\offset:
        load_lines s16, s17, s18, s19, r0, r1, r2, r3, \offset
        load_lines s20, s21, s22, s23, r4, r5, r6, r7, \offset
        accumulate
        .if \offset == 0
            bhi 44b
            beq 23b
        .endif
    .endr
    .irp pointer, r0, r1, r2, r3, r4, r5, r6, r7
        adds \pointer, #16
    .endr
    adds r10, #1
    bne 43b
    b 23b

    .p2align 2
50: @ The routes: into each step of each loop, for no depth, and for single steps.
    .irp start, 60b, 64b, 68b, 612b, 70b, 74b, 23b, 80b, 84b, 88b, 812b, 45b
        .short \start - 50b
    .endr
51:

.irp name, load_lines, load_run, advance, spread, accumulate_row, accumulate, move_runs
    .purgem \name
.endr
