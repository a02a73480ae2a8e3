@group(0) @binding(0) var<storage, read_write> memory: array<u32>;
// Not a uniform: Mesa's software driver would compile the kernel again for each set of values.
@group(0) @binding(1) var<storage, read> arguments: Arguments;

// A launch with more workgroups than one dimension allows is dispatched as a rectangle.
@compute @workgroup_size(WORKERS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) worker: u32,
) {
    run(i32(group.y * groups.x + group.x), i32(worker));
}
