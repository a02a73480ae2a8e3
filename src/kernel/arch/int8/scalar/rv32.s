# Tiles of four rows of weights, by four pixels of words or one of bytes. It is given the Rows and the windows.
#
# a0, a2, a3, t2   the rows         s0-s3, s4-s7, s8-s11, t3-t6   each row's sums, by pixel
# a1               the windows      a4-a7                         one place of them
# ra               where a1 stops   t0, t1                        a weight and a product
#
# The stack has: 52 the windows, 56 the end of their whole turns, 60 their end, 64 the depth, 68 the last row,
# 72 the next sums.

.option push
.option arch, +m

.macro saved_registers operation
    .set .Lslot, 0
    .irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
        \operation \register, .Lslot(sp)
        .set .Lslot, .Lslot + 4
    .endr
.endm

# Applies a macro to each row's address and sums.
.macro each_row visit, at=0
    \visit \at, a0, s0, s1, s2, s3
    \visit \at, a2, s4, s5, s6, s7
    \visit \at, a3, s8, s9, s10, s11
    \visit \at, t2, t3, t4, t5, t6
.endm

.macro clear at, row, first, others:vararg
    li \first, 0
    .if {pixels} == 4
        .irp sum, \others
            li \sum, 0
        .endr
    .endif
.endm

.macro add_product sum, value
    mul t1, t0, \value
    add \sum, \sum, t1
.endm

.macro accumulate at, row, first, second, third, fourth
    lb t0, \at(\row)
    add_product \first, a4
    .if {pixels} == 4
        add_product \second, a5
        add_product \third, a6
        add_product \fourth, a7
    .endif
.endm

.macro advance at, row, sums:vararg
    addi \row, \row, \at
.endm

.macro store at, row, first, second, third, fourth
    sw \first, 0(t0)
    .if {pixels} == 4
        sw \second, 4(t0)
        sw \third, 8(t0)
        sw \fourth, 12(t0)
    .endif
    addi t0, t0, 4 * {pixels}
.endm

# Takes `count` places in a turn, until the address at this slot of the stack.
.macro take slot, count, places:vararg
    lw ra, \slot(sp)
    beq a1, ra, 4f
3:  .irp at, \places
        .if {pixels} == 4
            lw a4, 16 * \at(a1)
            lw a5, 16 * \at + 4(a1)
            lw a6, 16 * \at + 8(a1)
            lw a7, 16 * \at + 12(a1)
        .else
            lb a4, \at(a1)
        .endif
        each_row accumulate, \at
    .endr
    each_row advance, \count
    addi a1, a1, \count * {place}
    bne a1, ra, 3b
4:
.endm

# The last row, in t1, stands in for any beyond it.
.macro next_row row, previous
    add \row, \previous, t0
    bleu \row, t1, 5f
    mv \row, t1
5:
.endm

    addi sp, sp, -80
    saved_registers sw
    lw t0, {depth}(a0)
    lw t1, {outputs}(a0)
    lw t2, {weights}(a0)
    lw a2, {sums}(a0)
    sw a1, 52(sp)
    sw t0, 64(sp)
    sw a2, 72(sp)
    li a3, {place}
    mul a3, a3, t0
    andi a2, a3, -4 * {place}
    add a2, a2, a1
    add a3, a3, a1
    sw a2, 56(sp)
    sw a3, 60(sp)
    addi t1, t1, -1
    mul t1, t1, t0
    add t1, t1, t2
    sw t1, 68(sp)
2:  lw t0, 64(sp)
    lw a1, 52(sp)
    mv a0, t2
    next_row a2, a0
    next_row a3, a2
    next_row t2, a3
    each_row clear
    take 56, 4, 0, 1, 2, 3
    take 60, 1, 0
    lw t0, 72(sp)
    lw t1, 68(sp)
    each_row store
    sw t0, 72(sp)
    bleu t2, t1, 2b
    saved_registers lw
    addi sp, sp, 80
    ret

.irp name, saved_registers, each_row, clear, add_product, accumulate, advance, store, take, next_row
    .purgem \name
.endr
.option pop
