// Graphs: their memory, leaves, optimisers and runs. The ops' methods are generated.
#ifndef TENSOR_BARETENSOR_GRAPH_HPP
#define TENSOR_BARETENSOR_GRAPH_HPP

#include "generated/graph_ops.hpp"
#include "operands.hpp"

namespace baretensor {

/** Storage for `Nodes` nodes, and an arena. It can be `static`. */
template <size_t Nodes, size_t ArenaBytes> struct GraphMemory {
    alignas(TENSOR_ARENA_ALIGN) unsigned char arena[ArenaBytes];
    alignas(void *) unsigned char storage[TENSOR_GRAPH_STORAGE_BYTES(Nodes)];
};

/**
 * The first recording error sticks, and `plan` reports it. Names and buffers must outlive the graph.
 * The destructor writes what a GPU has learned back to the tensors; call `download` first to see a failure.
 */
class Graph : public detail::GraphOps {
  public:
    Graph(void *storage, size_t storage_size, void *arena, size_t arena_size) : arena_(arena), arena_bytes_(arena_size) {
        status_ = tensor_graph_init(c(), storage, storage_size);
    }
    /** In a `GraphMemory` or a `ModelMemory`. */
    template <class Memory, class = decltype(Memory::storage)>
    explicit Graph(Memory &memory) : Graph(memory.storage, sizeof memory.storage, memory.arena, sizeof memory.arena) {}
    ~Graph() { tensor_graph_deinit(c()); }

    /** Ends the graph as the destructor does, and starts an empty one: to load another model, say. */
    Status reset(void *storage, size_t storage_size, void *arena, size_t arena_size) {
        tensor_graph_deinit(c());
        arena_ = arena, arena_bytes_ = arena_size;
        return status_ = tensor_graph_init(c(), storage, storage_size);
    }
    template <class Memory> Status reset(Memory &memory) {
        return reset(memory.storage, sizeof memory.storage, memory.arena, sizeof memory.arena);
    }

    /** The latest error with its node and shapes, in `buffer`; or without them, if they do not fit. */
    template <size_t Bytes> const char *error_message(char (&buffer)[Bytes]) const {
        return status_.ok() && tensor_graph_error_message(c(), buffer, Bytes, nullptr) == TENSOR_OK ? buffer : status().message();
    }

    // Leaves and entries.

    template <class T> Node input(const char *name, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        if (strides.size == 0 && flags == 0) return node(tensor_graph_input(c(), name, dtype_of<T>(), shape.size, shape.data));
        if (!detail::suit(strides, shape)) return stick(TENSOR_ERR_STRIDES);
        return node(tensor_graph_input_with(c(), name, dtype_of<T>(), shape.size, shape.data, detail::or_null(strides), flags));
    }
    Node parameter(const char *name, Out<float> tensor) { return leaf(tensor_graph_parameter, name, tensor); }
    template <class T> Node frozen(const char *name, const Tensor<T> &tensor) { return leaf(tensor_graph_frozen, name, tensor); }
    Node state(const char *name, Out<float> tensor, bool batched = false) { return leaf(tensor_graph_state, name, tensor, batched); }
    Node output(const char *name, Node x) { return node(tensor_graph_output(c(), name, x.handle)); }
    /** A copy of `text` in the graph's storage, for a long name that is built in a buffer. */
    const char *name(const char *text) { return tensor_graph_name(c(), text); }
    Node group(List<Node> nodes) {
        return chain(nodes, [&](size_t count, const tensor_node_t *handles) { return tensor_graph_group(c(), count, handles); });
    }

    /** `op` must outlive the graph. */
    Node custom(const tensor_custom_op_t &op, List<Node> operands) {
        return chain(operands, [&](size_t count, const tensor_node_t *handles) { return tensor_graph_custom(c(), &op, count, handles); });
    }
    Node custom(const tensor_custom_op_t &&temporary, List<Node> operands) = delete;

    // Training.

    Node sgd(Node loss, const OptimizerOptions &options) { return node(tensor_graph_sgd(c(), loss.handle, &options)); }
    Node adam(Node loss, const OptimizerOptions &options) { return node(tensor_graph_adam(c(), loss.handle, &options)); }
    Node adamw(Node loss, const OptimizerOptions &options) { return node(tensor_graph_adamw(c(), loss.handle, &options)); }
    Node backward(Node x, Node x_gradient = {}, bool training = false) {
        return node(tensor_graph_backward(c(), x.handle, x_gradient.handle, training));
    }
    Node gradient(Node x) { return node(tensor_graph_gradient(c(), x.handle)); }
    Status set_learning_rate(float rate) { return tensor_graph_set_learning_rate(c(), rate); }

    // Looking nodes up.

    Status find(const char *name, Node &found) { return look_up(name, found, c()); }
    /** No operator can record on a node that a const graph gave. */
    Status find(const char *name, Node &found) const { return look_up(name, found, nullptr); }
    Status step_and_loss(Node &step, Node &loss) {
        Status result = tensor_graph_step_and_loss(c(), &step.handle, &loss.handle);
        if (result.ok()) step.graph = loss.graph = c();
        return result;
    }
    Status descriptor(Node x, tensor_desc_t &layout) const { return tensor_graph_descriptor(c(), x.handle, &layout); }
    /** The tensor of a parameter or a state. */
    Tensor<float> shared(Node x) {
        return Tensor<float>::from([&](tensor_t *view) { return tensor_graph_shared(c(), x.handle, view); });
    }

    // Planning and running.

    Status storage_bytes(size_t &bytes) const { return tensor_graph_storage_bytes(c(), &bytes); }
    Status arena_bytes(size_t &bytes) { return status_.ok() ? tensor_graph_arena_bytes(c(), &bytes) : status_; }
    Status keep_values() { return tensor_graph_keep_values(c()); }
    Status plan() { return status_.ok() ? tensor_graph_plan(c(), arena_, arena_bytes_, nullptr) : status_; }
    template <class T> Status bind(Node x, const Tensor<T> &tensor) { return detail::call(tensor_graph_bind, c(), x.handle, tensor); }
    Status run(Node entry, size_t batch) { return tensor_graph_run(c(), entry.handle, batch); }
    Status start(Node entry, size_t batch) { return tensor_graph_start(c(), entry.handle, batch); }
    Status advance(size_t nodes, bool &finished) { return tensor_graph_advance(c(), nodes, &finished); }
    Status read(Node x, float &value) { return tensor_graph_read_f32(c(), x.handle, &value); }
    /** Valid until the next run starts. */
    template <class T = float> Tensor<const T> read(Node x) {
        return Tensor<const T>::from([&](tensor_t *view) { return tensor_graph_read(c(), x.handle, view); });
    }

    // Devices.

    Status set_device(const char *device) { return tensor_graph_set_device(c(), device); }
    template <size_t Bytes> Status device_name(char (&buffer)[Bytes]) const {
        return tensor_graph_device_name(c(), buffer, Bytes, nullptr);
    }
    Status download() { return tensor_graph_download(c()); }
    Status upload() { return tensor_graph_upload(c()); }

  private:
    friend class Model;
    friend class ModelWriter;

    template <class Call, class... Rest> Node leaf(Call call, const char *name, const detail::View &tensor, Rest... rest) {
        return tensor.status().ok() ? node(call(c(), name, tensor.c(), rest...)) : stick(tensor.status());
    }

    Status look_up(const char *name, Node &found, tensor_graph_t *owner) const {
        Status result = tensor_graph_find(c(), name, &found.handle);
        if (result.ok()) found.graph = owner;
        return result;
    }

    void *arena_;
    size_t arena_bytes_;
};

} // namespace baretensor

#endif
