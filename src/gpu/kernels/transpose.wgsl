// Copies words through a tile, so that both the reads and the writes are consecutive. The groups of axes
// are batch, the one axis along which the source is consecutive, and the result's.

const LINE = COPY_TILE + 1;
const LINES_AT_ONCE = WORKERS / COPY_TILE;

var<workgroup> tile: array<u32, COPY_TILE * LINE>;

fn run(group: i32, worker: i32) {
    let rows = arguments.sizes.y;
    let columns = arguments.sizes.z;
    let across = (columns + COPY_TILE - 1) / COPY_TILE;
    let down = (rows + COPY_TILE - 1) / COPY_TILE;
    let first_column = group % across * COPY_TILE;
    let first_row = group / across % down * COPY_TILE;
    let matrix = group / across / down;
    let exists = matrix < arguments.sizes.x;
    let row_stride = arguments.axes[arguments.ends.x].stride.operands;
    let column_stride = arguments.axes[arguments.ends.y].stride.operands;
    let corner = locate0(select(0, matrix, exists)).operands + row_stride * first_row + column_stride * first_column;
    let near = worker % COPY_TILE;

    for (var turn = 0; turn < COPY_TILE / LINES_AT_ONCE; turn++) {
        let far = worker / COPY_TILE + turn * LINES_AT_ONCE;
        if (first_row + near < rows && first_column + far < columns) {
            tile[far * LINE + near] = memory[corner.y + near * row_stride.y + far * column_stride.y];
        }
    }
    workgroupBarrier();
    for (var turn = 0; turn < COPY_TILE / LINES_AT_ONCE; turn++) {
        let far = worker / COPY_TILE + turn * LINES_AT_ONCE;
        if (exists && first_row + far < rows && first_column + near < columns) {
            memory[corner.x + far * row_stride.x + near * column_stride.x] = tile[near * LINE + far];
        }
    }
}
