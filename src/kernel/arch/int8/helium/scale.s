@ The second rounding of four products, by shifts that are 0 or negative. vrshl takes ties up, so a negative value
@ that is to be shifted first loses 1.
.macro scale values, shifts, spare
.if {keeps_negatives}
    vand \spare, \values, \shifts
    vshr.s32 \spare, \spare, #31
    vadd.i32 \values, \values, \spare
.endif
    vrshl.s32 \values, \values, \shifts
.endm
