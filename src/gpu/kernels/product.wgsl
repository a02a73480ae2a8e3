// result = a × b + c, in tiles. The groups of axes are batch, rows, columns and depth. Operand b may be seen
// through a window, which makes the product a convolution.
// Integers: for a and for b, 1 if it lies closer together along the depth than across it.

// A workgroup is EDGE workers square, and each holds SIDE by SIDE results, EDGE apart.
const TILE = EDGE * SIDE;
// One spare word a line keeps a column's words in different banks.
const LINE = TILE + 1;

var<workgroup> left: array<f32, EDGE * LINE>;
var<workgroup> right: array<f32, EDGE * LINE>;
// Where the tile's rows start, then its columns. Those past the end repeat the last.
var<workgroup> starts: array<Place, 2 * TILE>;

fn run(group: i32, worker: i32) {
    let rows = arguments.sizes.y;
    let columns = arguments.sizes.z;
    let across = (columns + TILE - 1) / TILE;
    let down = (rows + TILE - 1) / TILE;
    let first_column = group % across * TILE;
    let first_row = group / across % down * TILE;
    let matrix = group / across / down;
    let part = matrix / arguments.sizes.x;
    let near = worker % EDGE;
    let far = worker / EDGE;

    let start = locate0(matrix - part * arguments.sizes.x);
    if (worker < TILE) {
        starts[worker] = locate1(start, min(rows - 1, first_row + worker));
        starts[TILE + worker] = locate2(start, min(columns - 1, first_column + worker));
    }
    workgroupBarrier();

    // Neighbouring workers fetch neighbouring words.
    let left_depth = select(far, near, arguments.integers.x != 0);
    let left_row = select(near, far, arguments.integers.x != 0);
    let right_depth = select(far, near, arguments.integers.y != 0);
    let right_column = select(near, far, arguments.integers.y != 0);
    var sums: array<f32, SIDE * SIDE>;
    var zero: Place;
    let end = min(arguments.sizes.w, (part + 1) * arguments.span);
    for (var depth = part * arguments.span; depth < end; depth += EDGE) {
        let lines = min(EDGE, end - depth);
        let left_shift = locate3(zero, depth + min(lines - 1, left_depth)).operands.y;
        let right_shift = locate3(zero, depth + min(lines - 1, right_depth));
        for (var at = 0; at < SIDE; at++) {
            let row = left_row + at * EDGE;
            let column = right_column + at * EDGE;
            left[left_depth * LINE + row] = load(starts[row].operands.y + left_shift);
            let tap = through_window(advance(starts[TILE + column], right_shift, 1));
            right[right_depth * LINE + column] = load(select(ZERO, tap.place.operands.z, tap.inside));
        }
        workgroupBarrier();
        for (var line = 0; line < lines; line++) {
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

    for (var at = 0; at < SIDE * SIDE; at++) {
        let row = far + at / SIDE * EDGE;
        let column = near + at % SIDE * EDGE;
        let operands = starts[row].operands + starts[TILE + column].operands + start.operands * -1;
        if (first_row + row < rows && first_column + column < columns && part < arguments.parts) {
            let partial = arguments.partials + (matrix * rows + first_row + row) * columns + first_column + column;
            let addend = load(select(ZERO, operands.w, part == 0));
            store(select(operands.x, partial, arguments.parts > 1), sums[at] + addend);
        }
    }
}
