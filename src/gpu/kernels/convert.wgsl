// Turns elements of any dtype into f32, or into checked 32-bit indices; and f32 counts into integers.
// Operand a counts elements from a base.
// Integers: the base's address, the element's size, its dtype, and the bound for indices or -1 for f32.

fn from_half(bits: u32) -> f32 {
    let magnitude = bits & 0x7fffu;
    var wide = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
    if (magnitude < 0x400u) {
        wide = bitcast<u32>(f32(magnitude) / 16777216.0f);
    }
    return float_of(wide | ((bits & 0x8000u) << 16u));
}

// Rounds once: the bits that do not fit in a word count only as being there.
fn from_unsigned(high: u32, low: u32) -> f32 {
    if (high == 0u) {
        return f32(low);
    }
    let zeros = countLeadingZeros(high);
    let top = (high << zeros) | ((low >> 1u) >> (31u - zeros)) | u32((low << zeros) != 0u);
    return f32(top) * float_of((159u - zeros) << 23u);
}

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index >= arguments.sizes.x) {
        return;
    }
    let place = locate0(index);
    let size = arguments.integers.y;
    let dtype = arguments.integers.z;
    let is_signed = dtype == I8 || dtype == I16 || dtype == I32 || dtype == I64;
    let byte = place.operands.y * size;
    let address = arguments.integers.x + (byte >> 2u);
    let unused_bits = u32(32 - 8 * min(size, 4));
    let topmost = (memory[address] >> u32((byte & 3) * 8)) << unused_bits;
    let low = select(topmost >> unused_bits, u32(i32(topmost) >> unused_bits), is_signed);
    var high = select(0u, u32(i32(low) >> 31u), is_signed);
    if (size == 8) {
        high = memory[address + 1];
    }

    if (dtype == F32) {
        memory[place.operands.x] = u32(float_of(low));
    } else if (arguments.integers.w >= 0) {
        let is_valid = high == 0u && low < u32(arguments.integers.w);
        if (!is_valid) {
            fail();
        }
        memory[place.operands.x] = select(0u, low, is_valid);
    } else if (dtype == BOOL) {
        store(place.operands.x, f32(low != 0u));
    } else if (dtype == F16) {
        store(place.operands.x, from_half(low));
    } else if (dtype == BF16) {
        memory[place.operands.x] = topmost;
    } else if (is_signed && i32(high) < 0) {
        store(place.operands.x, -from_unsigned(~high + u32(low == 0u), ~low + 1u));
    } else {
        store(place.operands.x, from_unsigned(high, low));
    }
}
