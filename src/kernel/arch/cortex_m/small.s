@ One 3x3 tile of each product in a batch.
@
@ It starts with the Batch in r11, 4 times the tile's first row and column in r0 and r1, and the rows and columns
@ that are left in r2 and r3. Where fewer than three are left, the last is repeated. The repeats compute the same
@ sum, and store it in the same place.
@
@ r0-r2    the three rows of a      r3-r5    the three columns of b      r12   the tile in out
@ r6, r7   the bytes that one step of depth moves in a and in b          r8    the steps that are left
@ r9-r11   the bytes from there to the next product's a, b and out       lr    the products that are left
@ s0-s8    the sums, by rows        s10-s12  one step of b               s13-s15  one step of a
@ [sp]     r6-r11, then the bytes to out's second and third rows, and to its second and third columns

@ 4 if there is a second, and a third, and else 0.
.macro has_more left, second, third
    cmp \left, #2
    ite hs
    movhs \second, #4
    movlo \second, #0
    ite hi
    movhi \third, #4
    movls \third, #0
.endm

.macro accumulate_row a, sum0, sum1, sum2
    vmul.f32 s9, \a, s10
    vmul.f32 s16, \a, s11
    vmul.f32 \a, \a, s12
    vadd.f32 \sum0, \sum0, s9
    vadd.f32 \sum1, \sum1, s16
    vadd.f32 \sum2, \sum2, \a
.endm

.macro store_row pointer, sum0, sum1, sum2
    vstr \sum0, [\pointer]
    add r10, \pointer, r8
    vstr \sum1, [r10]
    add r10, r9
    vstr \sum2, [r10]
.endm

    push {{r6, r7}}
    has_more r2, r6, r7
    has_more r3, r8, r9
    add r2, r11, #{out}
    ldm r2, {{r2, r3, r5}}
    mla r2, r0, r3, r2
    mla r12, r1, r5, r2
    mul r2, r6, r3
    muls r3, r7, r3
    mul r4, r8, r5
    mul r5, r9, r5
    push {{r2-r5}}
    add r2, r11, #{b}
    ldm r2, {{r2, r4, r5}}
    lsl r10, r4, #2
    mla r3, r1, r5, r2
    mla r4, r8, r5, r3
    mla r5, r9, r5, r4
    add r2, r11, #{a}
    ldm r2, {{r2, r8, r9}}
    mla r0, r0, r8, r2
    mla r1, r6, r8, r0
    mla r2, r7, r8, r1
    lsl r6, r9, #2
    mov r7, r10
    ldr r8, [r11, #{depth}]
    ldr lr, [r11, #{count}]
    add r11, #{steps}
    ldm r11, {{r9-r11}}
    mls r9, r6, r8, r9
    mls r10, r7, r8, r10
    push {{r6-r11}}

20: @ The next product.
    movs r6, #0
    .irp pair, d0, d1, d2, d3, d4
        vmov \pair, r6, r6
    .endr
    ldm sp, {{r6-r11}}
21: @ The next step of depth.
    vldr s13, [r0]
    vldr s14, [r1]
    vldr s15, [r2]
    vldr s10, [r3]
    vldr s11, [r4]
    vldr s12, [r5]
    add r0, r6; add r1, r6; add r2, r6
    add r3, r7; add r4, r7; add r5, r7
    accumulate_row s13, s0, s1, s2
    accumulate_row s14, s3, s4, s5
    accumulate_row s15, s6, s7, s8
    subs r8, #1
    bne 21b
    add r0, r9; add r1, r9; add r2, r9
    add r3, r10; add r4, r10; add r5, r10
    add r6, sp, #24
    ldm r6, {{r6-r9}}
    add r6, r12
    add r7, r6
    store_row r12, s0, s1, s2
    store_row r6, s3, s4, s5
    store_row r7, s6, s7, s8
    add r12, r11
    subs lr, #1
    bne 20b
    add sp, #40
    pop {{r6, r7}}

.irp name, has_more, accumulate_row, store_row
    .purgem \name
.endr
