@group(0) @binding(0) var<storage, read_write> memory: array<u32>;
@group(0) @binding(1) var<uniform> arguments: Arguments;

// A launch with more workgroups than one dimension allows is dispatched as a rectangle.
@compute @workgroup_size(WORKERS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) worker: u32,
) {
    run(i32(group.y * groups.x + group.x), i32(worker));
}
