@ The first part of a Scale, which leaves the shift and the saturation. Only a signed one uses the spare register.
.macro scale_product signed, sum, mantissa, addend, spare
    .if {wide}
        add \spare, \addend, \sum, asr #31
        lsl \sum, \sum, #1
        smmlar \sum, \sum, \mantissa, \spare
    .elseif \signed
        asr \spare, \sum, #31
        add \spare, \addend, \spare, lsl #7
        smmla \sum, \sum, \mantissa, \spare
    .else
        smmla \sum, \sum, \mantissa, \addend
    .endif
.endm
