// Adds operand a to the result at the indices in operand d, in order and with no atomics: each worker walks
// the second group of axes, and takes the indices that leave its own position as their remainder.
// Integers: the result's stride along the indexed axis, the number of remainders, and the range to walk.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index >= arguments.sizes.x) {
        return;
    }
    let start = locate0(index);
    for (var at = arguments.integers.z; at < arguments.integers.w; at++) {
        let place = locate1(start, at);
        let chosen = i32(memory[place.extras.x]);
        if ((chosen & (arguments.integers.y - 1)) == place.extras.y) {
            let address = place.operands.x + chosen * arguments.integers.x;
            store(address, load(address) + load(place.operands.y));
        }
    }
}
