// A seeded generator that gives the same numbers on every target.
#ifndef TENSOR_BARETENSOR_RANDOM_HPP
#define TENSOR_BARETENSOR_RANDOM_HPP

#include "operands.hpp"

namespace baretensor {

/** A copy goes on with the same numbers, so a checkpoint's note can hold one. */
class Random {
  public:
    explicit Random(uint32_t seed) { tensor_random_init(&random_, seed); }
    tensor_random_t *c() { return &random_; }
    Status below(uint32_t bound, uint32_t &value) { return tensor_random_below(c(), bound, &value); }
    Status uniform(float low, float high, Out<float> out) { return detail::call(tensor_random_uniform, c(), low, high, out); }
    Status normal(float mean, float deviation, Out<float> out) {
        return detail::call(tensor_random_normal, c(), mean, deviation, out);
    }
    Status layer(Out<float> weight) { return detail::call(tensor_random_layer, c(), weight, nullptr); }
    Status layer(Out<float> weight, Out<float> bias) { return detail::call(tensor_random_layer, c(), weight, bias); }

  private:
    tensor_random_t random_;
};

} // namespace baretensor

#endif
