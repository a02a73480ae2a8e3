// Copies elements of any size into dense words. Operand a counts elements from a base.
// Integers: the base's address, the element's size, and the bytes in all.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    let size = arguments.integers.y;
    if (index > (arguments.integers.z - 1) / 4) {
        return;
    }
    var word = 0u;
    for (var at = 0; at < min(4, arguments.integers.z - index * 4); at++) {
        let byte = index * 4 + at;
        let source = locate0(byte / size).operands.y * size + byte % size;
        let value = (memory[arguments.integers.x + (source >> 2u)] >> u32((source & 3) * 8)) & 0xffu;
        word = word | (value << u32(at * 8));
    }
    memory[arguments.origin.operands.x + index] = word;
}
