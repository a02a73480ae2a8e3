// Copies words between any two layouts. A worker reads all of its words before it writes one, so that
// enough reads are under way to keep the memory busy.

fn run(group: i32, worker: i32) {
    let first = group * (WORKERS * COPIES_PER_WORKER) + worker;
    var words: array<u32, COPIES_PER_WORKER>;
    var addresses: array<i32, COPIES_PER_WORKER>;
    for (var turn = 0; turn < COPIES_PER_WORKER; turn++) {
        let operands = locate0(min(first + turn * WORKERS, arguments.sizes.x - 1)).operands;
        words[turn] = memory[operands.y];
        addresses[turn] = operands.x;
    }
    for (var turn = 0; turn < COPIES_PER_WORKER; turn++) {
        if (first + turn * WORKERS < arguments.sizes.x) {
            memory[addresses[turn]] = words[turn];
        }
    }
}
