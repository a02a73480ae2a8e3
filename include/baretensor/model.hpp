// Model files: reading, loading and saving.
#ifndef TENSOR_BARETENSOR_MODEL_HPP
#define TENSOR_BARETENSOR_MODEL_HPP

#include "graph.hpp"

namespace baretensor {

/** A loaded graph's three buffers, with the sizes that `baretensor embed` or `Model::sizes` gives. It can be `static`. */
template <size_t StorageBytes, size_t WeightBytes, size_t ArenaBytes> struct ModelMemory {
    alignas(TENSOR_MODEL_ALIGN) unsigned char storage[StorageBytes];
    // A size may be 0, and an array's may not.
    alignas(TENSOR_MODEL_ALIGN) unsigned char weights[WeightBytes != 0 ? WeightBytes : 1];
    alignas(TENSOR_ARENA_ALIGN) unsigned char arena[ArenaBytes != 0 ? ArenaBytes : 1];
};

struct ModelSizes {
    size_t storage = 0, weights = 0, arena = 0;
};

/** It points at the lists and the settings that it is given, so it takes no temporary. */
struct LoadOptions : tensor_load_options_t {
    /** `allowed` is an array such as `{tensor_op_linear, tensor_op_relu}`. Only those ops are linked. */
    template <size_t Count> explicit LoadOptions(const tensor_op_t (&allowed)[Count], uint32_t load_flags = 0) {
        tensor_load_options_init(this, sizeof(tensor_load_options_t));
        ops = allowed, op_count = Count, flags = load_flags;
    }
    template <size_t Count> explicit LoadOptions(const tensor_op_t (&&temporary)[Count], uint32_t load_flags = 0) = delete;

    /** Trains only the parameters with these names, or with names that go on after a dot. */
    template <size_t Count> void train_only(const char *const (&names)[Count]) { only = names, only_count = Count; }
    template <size_t Count> void train_only(const char *const (&&temporary)[Count]) = delete;

    /** Replaces the file's optimiser with a fresh `tensor_op_sgd`, `tensor_op_adam` or `tensor_op_adamw`. */
    void train_with(tensor_op_t kind, const OptimizerOptions &settings) { optimizer = kind, optimizer_options = &settings; }
    void train_with(tensor_op_t kind, const OptimizerOptions &&temporary) = delete;
};

/** An opened model file, which must outlive its tensors and graphs. If opening failed, every call gives that error. */
class Model {
  public:
    Model(const void *file, size_t file_bytes) : status_(tensor_model_open(&model_, file, file_bytes)) {}
    template <class Array, class = detail::ElementOf<const Array>> explicit Model(const Array &file) : Model(&file, sizeof file) {}
    template <class Array, class = detail::ElementOf<const Array>> explicit Model(const Array &&temporary) = delete;

    const tensor_model_t *c() const { return &model_; }
    Status status() const { return status_; }

    Status bytes(size_t &file_bytes) const { return ask(tensor_model_bytes, &file_bytes); }
    Status has_graph(bool &has) const { return ask(tensor_model_has_graph, &has); }
    Status largest_batch(size_t &batch) const { return ask(tensor_model_largest_batch, &batch); }
    /** `list` is `TENSOR_MODEL_TENSORS`, `TENSOR_MODEL_INPUTS` or another of those numbers. */
    Status count(uint32_t list, size_t &length) const { return ask(tensor_model_count, list, &length); }
    template <size_t Bytes> Status name(uint32_t list, size_t index, char (&buffer)[Bytes]) const {
        return ask(tensor_model_name, list, index, &buffer[0], Bytes, nullptr);
    }

    template <class T = float> Tensor<const T> tensor(size_t index) const {
        return Tensor<const T>::from([&](tensor_t *view) { return ask(tensor_model_tensor, index, view); });
    }
    template <class T = float> Tensor<const T> find(const char *tensor_name) const {
        return Tensor<const T>::from([&](tensor_t *view) { return ask(tensor_model_find, tensor_name, view); });
    }

    /** What `load` needs. The arena's size takes `scratch` as large as the node storage; with none, it is left alone. */
    Status sizes(const LoadOptions &options, ModelSizes &needed, void *scratch = nullptr, size_t scratch_bytes = 0) const {
        size_t *arena = scratch ? &needed.arena : nullptr;
        return ask(tensor_model_sizes, &options, scratch, scratch_bytes, &needed.storage, &needed.weights, arena);
    }

    /** Records and plans in an empty graph, with what runs will change in `weights`. A failure sticks in the graph. */
    Status load(const LoadOptions &options, Graph &graph, void *weights, size_t weight_bytes) const {
        return into(graph, tensor_model_load, options, weights, weight_bytes, graph.arena_, graph.arena_bytes_);
    }
    template <class Array, class = detail::IfWritableArray<Array>>
    Status load(const LoadOptions &options, Graph &graph, Array &weights) const {
        return load(options, graph, &weights, sizeof weights);
    }

    /** As `load`, but stops before planning, so that more nodes can be recorded. */
    Status record(const LoadOptions &options, Graph &graph, void *weights, size_t weight_bytes) const {
        return into(graph, tensor_model_record, options, weights, weight_bytes);
    }
    template <class Array, class = detail::IfWritableArray<Array>>
    Status record(const LoadOptions &options, Graph &graph, Array &weights) const {
        return record(options, graph, &weights, sizeof weights);
    }

  private:
    template <class Call, class... Arguments> Status ask(Call call, Arguments... arguments) const {
        return status_.ok() ? call(c(), arguments...) : status_;
    }

    template <class Call, class... Buffers> Status into(Graph &graph, Call call, const LoadOptions &options, Buffers... buffers) const {
        if (!status_.ok()) graph.stick(status_);
        return graph.status_.ok() ? ask(call, &options, graph.c(), buffers...) : graph.status_;
    }

    tensor_model_t model_{};
    Status status_;
};

/** A tensor to save under a name. It points at both, so it takes no temporary. */
struct Named : tensor_named_t {
    Named(const char *text, const detail::View &value) : tensor_named_t{text, value.c()} {}
    Named(const char *text, const detail::View &&temporary) = delete;
};

/** Saves a graph, a copy of a model, or only some tensors: `ModelWriter(graph).with(extras).write(buffer, bytes)`. */
class ModelWriter {
  public:
    ModelWriter() { tensor_save_options_init(&options_, sizeof options_); }
    explicit ModelWriter(Graph &graph) : ModelWriter() { graph_ = &graph; }
    /** The tensors given to `with` replace those of the same name, dtype and shape. */
    explicit ModelWriter(const Model &model) : ModelWriter() { options_.model = model.c(), status_ = model.status(); }
    explicit ModelWriter(const Model &&temporary) = delete;

    /** The tensors to save beside the graph's own. They take the place of any that an earlier call gave. */
    template <size_t Count> ModelWriter &with(const Named (&tensors)[Count]) { return with(tensors, Count); }
    template <size_t Count> ModelWriter &with(const Named (&&temporary)[Count]) = delete;
    ModelWriter &with(const Named *tensors, size_t count) {
        static_assert(sizeof(Named) == sizeof(tensor_named_t));
        options_.tensors = tensors, options_.tensor_count = count;
        return *this;
    }

    /** For a model to ship. */
    ModelWriter &without_optimizer_state() { return options_.flags |= TENSOR_SAVE_NO_OPTIMIZER_STATE, *this; }

    Status bytes(size_t &file_bytes) const { return write(nullptr, 0, file_bytes); }
    /** `file_bytes` gets the file's size, also when that is more than the buffer's. */
    Status write(void *buffer, size_t buffer_bytes, size_t &file_bytes) const {
        return save(tensor_model_save, buffer, buffer_bytes, &file_bytes);
    }
    template <class Array, class = detail::IfWritableArray<Array>> Status write(Array &buffer, size_t &file_bytes) const {
        return write(&buffer, sizeof buffer, file_bytes);
    }

    /** Hands the file in small pieces to `bool sink(const void *data, size_t bytes)`, which gives false to stop. */
    template <class Sink> Status stream(Sink &&sink) const {
        auto *target = &sink;
        tensor_write_t pass_on = [](void *context, const void *data, size_t length) -> bool {
            return (**static_cast<decltype(target) *>(context))(data, length);
        };
        return save(tensor_model_stream, pass_on, static_cast<void *>(&target));
    }

  private:
    template <class Call, class... Arguments> Status save(Call call, Arguments... arguments) const {
        Status result = graph_ ? graph_->status_ : status_;
        for (size_t at = 0; options_.tensors && at < options_.tensor_count && result.ok(); at++)
            result = detail::View::status_of(*options_.tensors[at].tensor);
        return result.ok() ? call(graph_ ? graph_->c() : nullptr, &options_, arguments...) : result;
    }

    tensor_save_options_t options_;
    Graph *graph_ = nullptr;
    Status status_;
};

} // namespace baretensor

#endif
