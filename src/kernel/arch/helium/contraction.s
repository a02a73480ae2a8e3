@ Every row of a strip, as tiles of four rows.
@
@ r11      the Contraction           [sp], [sp, #4]   the tile's first row, and the Strip
@ r0       the filter                r1-r4    four columns of the source; r5 is an offset from them
@ r8, r9   what a turn adds to the source and to the filter
@ lr, r10, r12   the turns left in each loop
@ q0-q3    the sums, by columns      q4, q5   the rows' offsets in the filter and in the source
@ p0       the tile's rows that exist; the others read row 0, and store nothing

@ The rows share one value of each column.
.macro shared_step
    vldrw.u32 q6, [r0, q4]
    ldr r6, [r1, r5]
    ldr r7, [r2, r5]
    vfma.f32 q0, q6, r6
    ldr r6, [r3, r5]
    vfma.f32 q1, q6, r7
    ldr r7, [r4, r5]
    vfma.f32 q2, q6, r6
    shared_advance
    vfma.f32 q3, q6, r7
.endm

.macro shared_advance
    add r0, r9
    add r5, r8
.endm

.macro gather_column sums, column
    vldrw.u32 q7, [\column, q5]
    vfma.f32 \sums, q6, q7
.endm

@ Each row has its own values.
.macro gathered_step
    vldrw.u32 q6, [r0, q4]
    gather_column q0, r1
    gather_column q1, r2
    gather_column q2, r3
    gather_column q3, r4
    gathered_advance
.endm

.macro gathered_advance
    add r0, r9
    vadd.i32 q5, q5, r8
.endm

@ There is only one column.
.macro single_step
    vldrw.u32 q6, [r0, q4]
    gather_column q0, r1
    single_advance
.endm

.macro single_advance
    add r0, r9
    add r1, r8
.endm

@ Runs one kind of step through the depth. r12 is not 0.
.macro sum kind
2:  ldr r10, [r11, #{middle}]
3:  ldm r11, {{r6, r8, r9}}
    dls lr, r6
4:  \kind\()_step
    le lr, 4b
    ldrd r8, r9, [r11, #{middle} + 4]
    \kind\()_advance
    subs r10, #1
    bne 3b
    ldrd r8, r9, [r11, #{outer} + 4]
    \kind\()_advance
    subs r12, #1
    bne 2b
.endm

    mov r10, #0
    push {{r6, r7}}
    push {{r10, r12}}

20: @ The next tile, from row r10. It loads the rows' count and their four steps together.
    add r0, r11, #{rows}
    ldm r0, {{r1, r5, r6, r7, r8}}
    ldr r0, [r11, #{first} + {filter}]
    ldr r3, [r11, #{first} + {start}]
    sub r1, r10
    vctp.32 r1
    vidup.u32 q7, r10, #1
    vmov.i32 q6, #0
    vpsel q7, q7, q6
    vmul.i32 q6, q7, r8
    vldrw.u32 q0, [r3, q6]
    vmul.i32 q4, q7, r6
    vmul.i32 q5, q7, r5
    ldm r12, {{r1-r4}}
    ldr r6, [r12, #{count}]
    ldr r12, [r11, #{outer}]
    .irp sums, q1, q2, q3
        vmov \sums, q0
    .endr
    cmp r12, #0
    beq 30f
    cmp r6, #1
    beq 22f
    cmp r5, #0
    bne 21f
    sum shared
    b 30f
21:
    sum gathered
    b 30f
22:
    sum single

30: @ The sums are complete. The strip's count follows its results.
    ldrd r10, r12, [sp]
    add r0, r12, #{outs}
    ldm r0, {{r1-r4, r6}}
    ldr r0, [r11, #{row_steps} + {out}]
    ldr r5, [r11, #{rows}]
    vidup.u32 q7, r10, #1
    vmul.i32 q7, q7, r0
    vpst
    vstrwt.32 q0, [r1, q7]
    cmp r6, #1
    beq 31f
    vpsttt
    vstrwt.32 q1, [r2, q7]
    vstrwt.32 q2, [r3, q7]
    vstrwt.32 q3, [r4, q7]
31:
    str r10, [sp]
    cmp r10, r5
    blo 20b
    add sp, #8
    pop {{r6, r7}}

.irp kind, shared, gathered, single
    .purgem \kind\()_step
    .purgem \kind\()_advance
.endr
.purgem gather_column
.purgem sum
