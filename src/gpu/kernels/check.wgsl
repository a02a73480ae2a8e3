// Fails the run unless every element of operand a is at most p from zero. It compares the loaded bits, since a
// shader compiler may assume that whatever it computes is finite.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index < arguments.sizes.x && (memory[locate0(index).operands.y] & 0x7fffffffu) > magnitude_bits(arguments.p)) {
        fail();
    }
}
