// Copies words between any two layouts. A worker reads all of its words before it writes one, so that
// enough reads are under way to keep the memory busy.

fn run(group: i32, worker: i32) {
    let first = group * (WORKERS * COPIES_PER_WORKER) + worker;
    var words: array<u32, COPIES_PER_WORKER>;
    var addresses: array<i32, COPIES_PER_WORKER>;
    let last = arguments.sizes.x - 1;
    let start = locate0(min(first, last)).operands;
    let rest_of_row = arguments.axes[0].length - min(first, last) % arguments.axes[0].length;
    for (var turn = 0; turn < COPIES_PER_WORKER; turn++) {
        // Within a row, no division is needed.
        var operands = start + arguments.axes[0].stride.operands * (turn * WORKERS);
        if (turn * WORKERS >= rest_of_row) {
            operands = locate0(min(first + turn * WORKERS, last)).operands;
        }
        words[turn] = memory[operands.y];
        addresses[turn] = operands.x;
    }
    for (var turn = 0; turn < COPIES_PER_WORKER; turn++) {
        if (first + turn * WORKERS < arguments.sizes.x) {
            memory[addresses[turn]] = words[turn];
        }
    }
}
