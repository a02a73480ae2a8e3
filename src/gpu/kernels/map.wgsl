// One formula for each element of the result.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index < arguments.sizes.x && !(arguments.persistent != 0 && has_failed())) {
        let place = locate0(index);
        store(place.operands.x, evaluate(place));
    }
}
