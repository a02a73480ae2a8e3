/* An op written in C, with its gradient: the dot product of each row of a matrix with a vector. */
#include "check.h"

static bool forward_fails;

static bool shape(void *context, size_t count, const tensor_desc_t *inputs, size_t *rank, size_t *lengths) {
    (void)context;
    *rank = 1;
    lengths[0] = inputs[0].shape[0];
    return count == 2 && inputs[0].rank == 2 && inputs[1].rank == 1 && inputs[0].shape[1] == inputs[1].shape[0];
}

static bool forward(void *context, size_t count, const tensor_t *inputs, const tensor_t *out) {
    ++*(int *)context;
    return count == 2 && !forward_fails && tensor_matmul(&inputs[0], &inputs[1], out) == TENSOR_OK;
}

static void backward(void *context, size_t count, const tensor_t *inputs, size_t operand, const tensor_t *gradient,
                     const tensor_t *out) {
    tensor_t column;
    (void)context;
    CHECK_EQUAL(count, 2);
    if (operand == 0) {
        CHECK_OK(tensor_reshape(gradient, 2, (ptrdiff_t[]){-1, 1}, &column));
        CHECK_OK(tensor_mul_f32(&column, &inputs[1], out));
    } else {
        CHECK_OK(tensor_matmul(gradient, &inputs[0], out));
    }
}

static _Alignas(TENSOR_ARENA_ALIGN) unsigned char storage[TENSOR_GRAPH_STORAGE_BYTES(24)], arena[512];
static tensor_graph_t graph;
static tensor_custom_op_t op;
static int forward_calls;

static void start(void) {
    CHECK_OK(tensor_custom_op_init(&op, sizeof op));
    op.context = &forward_calls;
    op.shape = shape;
    op.forward = forward;
    op.backward = backward;
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
}

static void trains_on_a_short_batch_and_stops_when_it_fails(void) {
    static const float rows[2][2] = {{1, 2}, {3, 4}};
    float weights[2] = {10, 20}, total = 0, derivative = 0;
    tensor_t data, weight, view;
    tensor_optimizer_options_t options;
    start();
    CHECK_OK(tensor_wrap_const(&data, rows, sizeof rows, TENSOR_F32, 2, (size_t[]){2, 2}, NULL, 0));
    CHECK_OK(tensor_wrap(&weight, weights, sizeof weights, TENSOR_F32, 1, (size_t[]){2}, NULL, 0));
    CHECK_OK(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = 0.5f;
    tensor_node_t x = tensor_graph_input_with(&graph, "x", TENSOR_F32, 2, (size_t[]){5, 2}, NULL, TENSOR_INPUT_DIFFERENTIABLE);
    tensor_node_t operands[] = {x, tensor_graph_parameter(&graph, "w", &weight)};
    tensor_node_t loss = tensor_graph_sum(&graph, tensor_graph_custom(&graph, &op, 2, operands), 0, NULL, false);
    tensor_node_t step = tensor_graph_sgd(&graph, loss, &options);
    tensor_node_t x_gradient = tensor_graph_gradient(&graph, x);
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_OK(tensor_graph_bind(&graph, x, &data));

    CHECK_OK(tensor_graph_run(&graph, step, 2));
    CHECK_OK(tensor_graph_read_f32(&graph, loss, &total));
    CHECK_OK(tensor_graph_read(&graph, x_gradient, &view));
    CHECK_OK(tensor_get_f32(&view, (size_t[]){1, 1}, &derivative));
    CHECK(total == 160 && derivative == 20 && weights[0] == 8 && weights[1] == 17 && forward_calls == 1);

    forward_fails = true;
    CHECK_STATUS(tensor_graph_run(&graph, step, 2), TENSOR_ERR_CUSTOM_OP);
    CHECK(weights[0] == 8 && weights[1] == 17);
}

static void is_refused_when_recorded_wrongly(void) {
    start();
    tensor_graph_custom(&graph, &op, 1, (tensor_node_t[]){tensor_graph_scalar(&graph, 1)});
    CHECK_STATUS(tensor_graph_status(&graph), TENSOR_ERR_CUSTOM_OP);
    start();
    tensor_graph_custom(&graph, &op, 0, NULL);
    CHECK_STATUS(tensor_graph_status(&graph), TENSOR_ERR_ARGUMENT);
    start();
    op.forward = NULL;
    tensor_graph_custom(&graph, &op, 1, (tensor_node_t[]){tensor_graph_scalar(&graph, 1)});
    CHECK_STATUS(tensor_graph_status(&graph), TENSOR_ERR_NULL);
}

int main(void) {
    RUN(trains_on_a_short_batch_and_stops_when_it_fails);
    RUN(is_refused_when_recorded_wrongly);
    return CHECK_REPORT();
}
