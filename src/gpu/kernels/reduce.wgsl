// Folds a formula over the second group of axes, for each item of the first, as a tree.
// Integers: the workers that share a result, and the distance between them. Both are powers of two.

var<workgroup> branches: array<f32, WORKERS>;

fn combine(a: f32, b: f32) -> f32 {
    if (arguments.fold == SUM) {
        return a + b;
    }
    if (arguments.fold == SQUARES) {
        return wide_add(a, b);
    }
    return select(minimum(a, b), maximum(a, b), arguments.fold == LARGEST);
}

fn run(group: i32, worker: i32) {
    let team = arguments.integers.x;
    let spacing = arguments.integers.y;
    let member = (worker / spacing) % team;
    let result = group * (WORKERS / team) + worker % spacing + worker / (spacing * team) * spacing;
    let part = result / arguments.sizes.x;
    let start = locate0(result - part * arguments.sizes.x);

    let is_sum = arguments.fold == SUM || arguments.fold == SQUARES;
    let nothing = select(select(infinity(), -infinity(), arguments.fold == LARGEST), 0.0f, is_sum);
    var total = nothing;
    if (part < arguments.parts) {
        let end = min(arguments.sizes.y, (part + 1) * arguments.span);
        // Short chains of additions lose least.
        for (var first = part * arguments.span + member; first < end; first += 4 * team) {
            var four = nothing;
            for (var index = first; index < min(end, first + 4 * team); index += team) {
                let tap = through_window(locate1(start, index));
                if (tap.inside) {
                    four = combine(four, evaluate(tap.place));
                }
            }
            total = combine(total, four);
        }
    }
    for (var remaining = team / 2; remaining > 0; remaining /= 2) {
        if (member >= remaining && member < 2 * remaining) {
            branches[worker] = total;
        }
        workgroupBarrier();
        if (member < remaining) {
            total = combine(total, branches[worker + remaining * spacing]);
        }
    }
    if (part < arguments.parts && member == 0) {
        if (arguments.parts > 1) {
            store(arguments.partials + result, total);
        } else {
            store(start.operands.x, total / arguments.divisor);
        }
    }
}
