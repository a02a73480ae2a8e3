#include "net.h"

net_t model;

void setup() {
  Serial.begin(115200);
  while (!Serial) {}
  Serial.println(net_self_test(&model) == TENSOR_OK ? "the model works" : "the model fails");
}

void loop() {}
