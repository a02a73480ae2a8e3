// Fails the run unless operand a times p is finite everywhere.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index < arguments.sizes.x && !is_finite(load(locate0(index).operands.y) * arguments.p)) {
        fail();
    }
}
