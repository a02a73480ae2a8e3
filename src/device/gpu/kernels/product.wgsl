// result = a × b + c, in tiles. The groups of axes are batch, rows, columns and depth. Operand b may be seen
// through a window, which makes the product a convolution.
// Integers: for a and for b, 1 if it lies closer together along the depth than across it.

// A workgroup is EDGE workers square, and each holds SIDE by SIDE results, EDGE apart.
const TILE = EDGE * SIDE;
// One spare word a line keeps a column's words in different banks.
const LINE = TILE + 1;

var<workgroup> left: array<f32, EDGE * LINE>;
var<workgroup> right: array<f32, EDGE * LINE>;

fn run(group: i32, worker: i32) {
    let rows = arguments.sizes.y;
    let columns = arguments.sizes.z;
    let across = (columns + TILE - 1) / TILE;
    let down = (rows + TILE - 1) / TILE;
    let first_column = group % across * TILE;
    let first_row = group / across % down * TILE;
    let matrix = group / across / down;
    let part = matrix / arguments.sizes.x;
    let start = locate0(matrix - part * arguments.sizes.x);
    let near = worker % EDGE;
    let far = worker / EDGE;

    // Neighbouring workers fetch neighbouring words.
    let left_depth = select(far, near, arguments.integers.x != 0);
    let left_row = select(near, far, arguments.integers.x != 0);
    let right_depth = select(far, near, arguments.integers.y != 0);
    let right_column = select(near, far, arguments.integers.y != 0);
    var row_starts: array<i32, SIDE>;
    var column_starts: array<Place, SIDE>;
    for (var at = 0; at < SIDE; at++) {
        row_starts[at] = locate1(start, min(rows - 1, first_row + left_row + at * EDGE)).operands.y;
        column_starts[at] = locate2(start, min(columns - 1, first_column + right_column + at * EDGE));
    }

    var sums: array<f32, SIDE * SIDE>;
    var zero: Place;
    let end = min(arguments.sizes.w, (part + 1) * arguments.span);
    for (var depth = part * arguments.span; depth < end; depth += EDGE) {
        let left_shift = locate3(zero, min(end - 1, depth + left_depth)).operands.y;
        let right_shift = locate3(zero, min(end - 1, depth + right_depth));
        for (var at = 0; at < SIDE; at++) {
            let a = load(row_starts[at] + left_shift);
            left[left_depth * LINE + left_row + at * EDGE] = select(0.0f, a, depth + left_depth < end);
            let tap = through_window(advance(column_starts[at], right_shift, 1));
            var b = 0.0f;
            if (tap.inside && depth + right_depth < end) {
                b = load(tap.place.operands.z);
            }
            right[right_depth * LINE + right_column + at * EDGE] = b;
        }
        workgroupBarrier();
        for (var line = 0; line < EDGE; line++) {
            var factors: array<f32, SIDE>;
            for (var column = 0; column < SIDE; column++) {
                factors[column] = right[line * LINE + near + column * EDGE];
            }
            for (var row = 0; row < SIDE; row++) {
                let a = left[line * LINE + far + row * EDGE];
                for (var column = 0; column < SIDE; column++) {
                    sums[row * SIDE + column] += a * factors[column];
                }
            }
        }
        workgroupBarrier();
    }

    var row_places: array<Place, SIDE>;
    for (var at = 0; at < SIDE; at++) {
        row_places[at] = locate1(start, min(rows - 1, first_row + far + at * EDGE));
        column_starts[at] = locate2(zero, min(columns - 1, first_column + near + at * EDGE));
    }
    for (var at = 0; at < SIDE * SIDE; at++) {
        let row = first_row + far + at / SIDE * EDGE;
        let column = first_column + near + at % SIDE * EDGE;
        if (row < rows && column < columns && part < arguments.parts) {
            let operands = row_places[at / SIDE].operands + column_starts[at % SIDE].operands;
            let partial = arguments.partials + (matrix * rows + row) * columns + column;
            store(select(operands.x, partial, arguments.parts > 1), sums[at] + select(0.0f, load(operands.w), part == 0));
        }
    }
}
