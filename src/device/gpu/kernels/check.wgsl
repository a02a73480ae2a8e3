// Fails the run unless the formula is finite everywhere.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index < arguments.sizes.x && !is_finite(evaluate(locate0(index)))) {
        fail();
    }
}
