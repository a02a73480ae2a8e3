// How a graph's methods reach C.
#ifndef TENSOR_BARETENSOR_RECORDER_HPP
#define TENSOR_BARETENSOR_RECORDER_HPP

#include "options.hpp"

namespace baretensor::detail {

class Recorder {
  public:
    Recorder(const Recorder &) = delete;
    Recorder &operator=(const Recorder &) = delete;

    tensor_graph_t *c() { return &graph_; }
    const tensor_graph_t *c() const { return &graph_; }
    /** The error that recording or loading stuck on. */
    Status status() const { return status_.ok() ? tensor_graph_status(c()) : status_; }

  protected:
    Recorder() = default;

    Node node(tensor_node_t handle) { return {handle, c()}; }

    /**
     * Records an op of any number of nodes, whose handles C takes as an array. It joins four, and then three more at a
     * time to the result, so parts of 16 that start with the result so far give the graph that one call would.
     */
    template <class Call> Node chain(List<Node> nodes, Call call) {
        if (nodes.data == nullptr) return node(call(nodes.size, nullptr));
        tensor_node_t handles[16] = {};
        size_t count = 0;
        for (size_t at = 0; at < nodes.size; at++) {
            if (count == 16) handles[0] = call(count, handles), count = 1;
            handles[count++] = nodes.data[at].handle;
        }
        return node(call(count, handles));
    }

    /** Keeps an error that this layer found, unless an earlier one has stuck. */
    Node stick(Status error) {
        if (status().ok()) status_ = error;
        return node(TENSOR_NO_NODE);
    }

    tensor_graph_t graph_{};
    Status status_;
};

} // namespace baretensor::detail

#endif
