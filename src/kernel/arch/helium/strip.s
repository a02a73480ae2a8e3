@ Up to four rows of a product, as 4x4 tiles from left to right. matmul.rs describes the operands.
@
@ r11      the Strip             r12      the tile's first column
@ r0-r3    the four rows of a    r4-r7    values of a
@ r8       b                     r9       the bytes that one step of depth moves in b
@ q0-q3    the sums, by rows     q4-q7    steps of b; or q7 holds offsets for gathers
@ p0       the tile's columns that exist

@ Sets q7 to the offsets of the tile's columns, given their stride in r10.
.macro column_offsets
    mov r4, r12
    vidup.u32 q7, r4, #1
    vmul.i32 q7, q7, r10
.endm

@ Loads or stores the columns that exist, in the Rows at r11 + \rows.
.macro move_tile operation, rows
    add r0, r11, #\rows
    ldm r0, {{r0-r3, r10}}
    column_offsets
    vpstttt
    \operation q0, [r0, q7, uxtw #2]
    \operation q1, [r1, q7, uxtw #2]
    \operation q2, [r2, q7, uxtw #2]
    \operation q3, [r3, q7, uxtw #2]
.endm

@ One step, with a value for each row in r4-r7.
.macro accumulate_step b
    vfma.f32 q0, \b, r4
    vfma.f32 q1, \b, r5
    vfma.f32 q2, \b, r6
    vfma.f32 q3, \b, r7
.endm

@ Three or four steps of one row.
.macro accumulate_row sums, line, last
    ldm \line!, {{r4-\last}}
    vfma.f32 \sums, q4, r4
    vfma.f32 \sums, q5, r5
    vfma.f32 \sums, q6, r6
    .ifc \last, r7
        vfma.f32 \sums, q7, r7
    .endif
.endm

.macro accumulate_rows last
    accumulate_row q0, r0, \last
    accumulate_row q1, r1, \last
    accumulate_row q2, r2, \last
    accumulate_row q3, r3, \last
.endm

    push {{r6, r7}}
    mov r12, #0
    ldr r5, [r11, #{columns}]

20: @ The next tile; r5 columns are left.
    vctp.32 r5
    ldr r0, [r11, #{start}]
    cbz r0, 21f
    move_tile vldrwt.u32, {start}
    b 22f
21:
    .irp sums, q0, q1, q2, q3
        vmov.i32 \sums, #0
    .endr
22: @ The sums have their starting values.
    ldm r11, {{r0-r3, r6, r7, r8, r9, r10}}
    cmp r5, r6
    blo 30f
    add r8, r8, r12, lsl #2
    cbnz r7, 24f
    ldr r7, [r11, #{depth}]
    lsrs r7, r7, #2
    wls lr, r7, 25f
23: @ Rows of b and of a are consecutive: four steps a turn.
    .irp b, q4, q5, q6, q7
        vldrw.u32 \b, [r8]
        add r8, r9
    .endr
    accumulate_rows r7
    le lr, 23b
25:
    ldr r7, [r11, #{depth}]
    ands r7, r7, #3
    beq 40f
    @ The last few steps go the general way.
    movs r4, #0
    vidup.u32 q7, r4, #1
    b 33f

24: @ Rows of b and columns of a are consecutive.
    ldr r1, [r11, #{a_step}]
    ldr r7, [r11, #{depth}]
    wls lr, r7, 27f
26:
    vldrw.u32 q4, [r8]
    ldm r0, {{r4-r7}}
    add r8, r9
    add r0, r1
    accumulate_step q4
    le lr, 26b
27:
    b 40f

30: @ b is gathered. Columns that do not exist repeat the row's first.
    column_offsets
    vmov.i32 q4, #0
    vpsel q7, q7, q4
    ldr r7, [r11, #{depth}]
    ldr r4, [r11, #{a_step}]
    cmp r4, #4
    bne 33f
    movs r4, #3
    udiv r5, r7, r4
    mls r10, r5, r4, r7
    wls lr, r5, 32f
31: @ Rows of a are consecutive: three steps a turn.
    .irp b, q4, q5, q6
        vldrw.u32 \b, [r8, q7, uxtw #2]
        add r8, r9
    .endr
    accumulate_rows r6
    le lr, 31b
32:
    mov r7, r10
33: @ r7 single steps, for any strides.
    ldr r5, [r11, #{a_step}]
    mov r10, #0
    wls lr, r7, 40f
34:
    vldrw.u32 q4, [r8, q7, uxtw #2]
    ldr r4, [r0, r10]
    ldr r6, [r1, r10]
    vfma.f32 q0, q4, r4
    ldr r4, [r2, r10]
    vfma.f32 q1, q4, r6
    ldr r6, [r3, r10]
    vfma.f32 q2, q4, r4
    add r8, r9
    vfma.f32 q3, q4, r6
    add r10, r5
    le lr, 34b

40: @ The sums are complete.
    move_tile vstrwt.32, {out}
    add r12, #4
    ldr r5, [r11, #{columns}]
    subs r5, r5, r12
    bhi 20b
    pop {{r6, r7}}

.irp name, column_offsets, move_tile, accumulate_step, accumulate_row, accumulate_rows
    .purgem \name
.endr
