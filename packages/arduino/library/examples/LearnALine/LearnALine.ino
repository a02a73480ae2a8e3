// Learns y = 3x + 1 from four samples, on the chip, and prints its progress at 115200 baud.
#include <baretensor.h>

const float xs[4] = {-1, 0, 1, 2}, ys[4] = {-2, 1, 4, 7};
float slope, intercept;

// The library has no heap: these are all of its RAM but the stack.
alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(16)], arena[256];
tensor_graph_t graph;
tensor_node_t trainingStep;

tensor_node_t samples(const float *values) {
  const size_t shape[] = {4, 1};
  tensor_t tensor;
  tensor_wrap_const(&tensor, values, 4 * sizeof(float), TENSOR_F32, 2, shape, NULL, 0);
  return tensor_graph_frozen(&graph, NULL, &tensor);
}

tensor_node_t parameter(float *value, size_t rank) {
  const size_t shape[] = {1, 1};
  tensor_t tensor;
  tensor_wrap(&tensor, value, sizeof(float), TENSOR_F32, rank, shape, NULL, 0);
  return tensor_graph_parameter(&graph, NULL, &tensor);
}

void check(tensor_status_t status) {
  if (status != TENSOR_OK) Serial.println(tensor_status_message(status));
}

void setup() {
  Serial.begin(115200);
  while (!Serial) {}

  tensor_optimizer_options_t options;
  tensor_optimizer_options_init(&options, sizeof options);
  options.learning_rate = 0.1f;

  tensor_graph_init(&graph, storage, sizeof storage);
  tensor_node_t guess = tensor_graph_linear(&graph, samples(xs), parameter(&slope, 2), parameter(&intercept, 1));
  trainingStep = tensor_graph_sgd(&graph, tensor_graph_mse_loss(&graph, guess, samples(ys)), &options);
  check(tensor_graph_plan(&graph, arena, sizeof arena, NULL));  // It also gives the first error of the calls above.
}

void loop() {
  check(tensor_graph_run(&graph, trainingStep, 1));
  Serial.print("y = ");
  Serial.print(slope);
  Serial.print(" x + ");
  Serial.println(intercept);
  delay(100);
}
