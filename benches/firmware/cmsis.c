/* The kernel workloads in CMSIS-DSP. */
#include <arm_math.h>

#include "kernels.h"

static arm_matrix_instance_f32 matrix(float *data, size_t rows, size_t columns) {
    return (arm_matrix_instance_f32){(uint16_t)rows, (uint16_t)columns, data};
}

/* It has no strides, so a transposed operand is copied first. */
static void multiply(size_t rows, size_t depth, size_t columns, Storage a_storage, Storage b_storage) {
    static float copy[LARGEST];
    arm_matrix_instance_f32 left = matrix(a_storage == PLAIN ? a : copy, rows, depth);
    arm_matrix_instance_f32 right = matrix(b_storage == PLAIN ? b : copy, depth, columns);
    arm_matrix_instance_f32 stored_left = matrix(a, depth, rows), stored_right = matrix(b, columns, depth);
    arm_matrix_instance_f32 result = matrix(out, rows, columns);
    if (a_storage == TRANSPOSED) {
        SPAN(arm_mat_trans_f32(&stored_left, &left) || arm_mat_mult_f32(&left, &right, &result));
    } else if (b_storage == TRANSPOSED) {
        SPAN(arm_mat_trans_f32(&stored_right, &right) || arm_mat_mult_f32(&left, &right, &result));
    } else {
        SPAN(arm_mat_mult_f32(&left, &right, &result));
    }
}

static void multiply_vector(size_t rows, size_t depth) {
    arm_matrix_instance_f32 left = matrix(a, rows, depth);
    SPAN(arm_mat_vec_mult_f32(&left, b, out), 0);
}

static void transpose(size_t side) {
    arm_matrix_instance_f32 source = matrix(a, side, side), result = matrix(out, side, side);
    SPAN(arm_mat_trans_f32(&source, &result));
}

static void add(size_t count) { SPAN(arm_add_f32(a, b, out, count), 0); }

static void dot(size_t count) { SPAN(arm_dot_prod_f32(a, b, count, out), 0); }

static void exponential(size_t count) { SPAN(arm_vexp_f32(a, out, count), 0); }

static void logarithm(size_t count) { SPAN(arm_vlog_f32(a, out, count), 0); }

/* Neither its set-up is counted, nor moving Nyquist's bin, which it packs beside the first. */
static void real_fft(size_t count) {
    arm_rfft_fast_instance_f32 plan;
    MUST(arm_rfft_fast_init_f32(&plan, (uint16_t)count));
    SPAN(arm_rfft_fast_f32(&plan, a, out, 0), 0);
    out[count] = out[1];
    out[1] = out[count + 1] = 0;
}
