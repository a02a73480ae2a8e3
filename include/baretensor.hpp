/*
 * A thin, typed C++17 layer over baretensor.h, which documents each call. No heap, exceptions or RTTI.
 *
 * A Tensor carries the status of the call that made it, so views chain and the first error comes out at the
 * end. `c()` gives the C object, for the calls that this layer leaves out.
 */
#ifndef TENSOR_BARETENSOR_HPP
#define TENSOR_BARETENSOR_HPP

#include "baretensor.h"
#include <initializer_list>
#include <type_traits>

namespace baretensor {

class [[nodiscard]] Status {
  public:
    constexpr Status(tensor_status_t code = TENSOR_OK) : code_(code) {}
    constexpr bool ok() const { return code_ == TENSOR_OK; }
    constexpr tensor_status_t code() const { return code_; }
    const char *message() const { return tensor_status_message(code_); }

  private:
    tensor_status_t code_;
};

/** Elements of the two 16-bit float dtypes; `cast` converts them. */
struct f16 { uint16_t bits; };
struct bf16 { uint16_t bits; };

/** The dtype code of an element type. Integers go by size and sign, since `int32_t` is `long` on some targets. */
template <class T> constexpr tensor_dtype_t dtype_of() {
    using U = std::remove_cv_t<T>;
    if constexpr (std::is_same_v<U, bool>) return TENSOR_BOOL;
    else if constexpr (std::is_same_v<U, f16>) return TENSOR_F16;
    else if constexpr (std::is_same_v<U, bf16>) return TENSOR_BF16;
    else if constexpr (std::is_same_v<U, float>) return TENSOR_F32;
    else if constexpr (std::is_same_v<U, double>) return TENSOR_F64;
    else {
        static_assert(std::is_integral_v<U> && sizeof(U) <= 8, "no dtype holds this type");
        return (std::is_signed_v<U> ? TENSOR_I8 : TENSOR_U8) + (sizeof(U) == 8 ? 3 : sizeof(U) / 2);
    }
}

/** A list argument: `{2, 3}`, an array, or `List(pointer, count)`. It lives only as long as the call. */
template <class T> class List {
  public:
    constexpr List() = default;
    constexpr List(std::initializer_list<T> items) : List(items.begin(), items.size()) {}
    template <size_t N> constexpr List(const T (&items)[N]) : List(items, N) {}
    constexpr explicit List(const T *items, size_t count) : data(items), size(count) {}
    const T *data = nullptr;
    size_t size = 0;
};

/** A view of a buffer that the caller owns. `Tensor<const T>` is read-only. */
template <class T> class Tensor {
    using Element = std::remove_const_t<T>;

  public:
    /** Holds TENSOR_ERR_UNINITIALIZED. */
    Tensor() = default;

    /** Adopts a C tensor, if its dtype is T's. */
    explicit Tensor(const tensor_t &tensor, Status status = {})
        : tensor_(tensor), status_(status.ok() && tensor.desc.dtype != dtype_of<T>() ? TENSOR_ERR_DTYPE_MISMATCH : status) {}

    template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
    Tensor(const Tensor<U> &writable) : Tensor(*writable.c(), writable.status()) {}

    /** Zero-fills `count` elements at `buffer`. */
    static Tensor create(T *buffer, size_t count, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        static_assert(!std::is_const_v<T>, "a read-only tensor cannot be zero-filled");
        return over(tensor_create, buffer, count, shape, strides, flags);
    }

    /** Keeps the contents. */
    static Tensor wrap(T *buffer, size_t count, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        if constexpr (std::is_const_v<T>) return over(tensor_wrap_const, buffer, count, shape, strides, flags);
        else return over(tensor_wrap, buffer, count, shape, strides, flags);
    }

    Status status() const { return status_; }
    const tensor_t *c() const { return &tensor_; }
    size_t rank() const { return tensor_.desc.rank; }
    /** The length of an axis; 0 if there is no such axis. */
    size_t shape(size_t axis) const { return axis < rank() ? tensor_.desc.shape[axis] : 0; }

    Status get(List<size_t> index, Element &value) const {
        return !status_.ok() ? status_ : index.size != rank() ? TENSOR_ERR_INDEX : tensor_get(c(), index.data, dtype_of<T>(), &value);
    }

    Status set(List<size_t> index, Element value) const {
        static_assert(!std::is_const_v<T>, "the tensor is read-only");
        return !status_.ok() ? status_ : index.size != rank() ? TENSOR_ERR_INDEX : tensor_set(c(), index.data, dtype_of<T>(), &value);
    }

    Tensor reshape(List<ptrdiff_t> shape) const { return view(tensor_reshape, shape.size, shape.data); }
    Tensor flatten() const { return view(tensor_flatten); }
    Tensor squeeze(int32_t axis) const { return view(tensor_squeeze, axis); }
    Tensor unsqueeze(int32_t axis) const { return view(tensor_unsqueeze, axis); }
    Tensor transpose(int32_t axis0, int32_t axis1) const { return view(tensor_transpose, axis0, axis1); }
    Tensor permute(List<int32_t> axes) const { return view(tensor_permute, axes.size, axes.data); }
    Tensor flip(int32_t axis) const { return view(tensor_flip, axis); }
    Tensor select(int32_t axis, ptrdiff_t index) const { return view(tensor_select, axis, index); }
    Tensor slice(int32_t axis, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t step = 1) const {
        return view(tensor_slice, axis, start, stop, step);
    }
    Tensor diagonal(ptrdiff_t offset = 0, int32_t axis0 = 0, int32_t axis1 = 1) const {
        return view(tensor_diagonal, offset, axis0, axis1);
    }
    Tensor<const T> broadcast(List<size_t> shape) const { return view(tensor_broadcast, shape.size, shape.data); }
    Tensor<const T> windows(int32_t axis, size_t size, size_t step) const { return view(tensor_windows, axis, size, step); }

  private:
    template <class Make>
    static Tensor over(Make make, T *buffer, size_t count, List<size_t> shape, List<ptrdiff_t> strides, uint32_t flags) {
        Tensor made;
        if (count > SIZE_MAX / sizeof(T)) made.status_ = TENSOR_ERR_OVERFLOW;
        else if (strides.size != 0 && strides.size != shape.size) made.status_ = TENSOR_ERR_STRIDES;
        else made.status_ = make(&made.tensor_, buffer, count * sizeof(T), dtype_of<T>(), shape.size, shape.data,
                                 strides.size ? strides.data : nullptr, flags);
        return made;
    }

    template <class Call, class... Arguments> Tensor view(Call call, Arguments... arguments) const {
        Tensor made;
        made.status_ = status_.ok() ? call(c(), arguments..., &made.tensor_) : status_;
        return made;
    }

    tensor_t tensor_{};
    Status status_ = TENSOR_ERR_UNINITIALIZED;
};

/** A zero-filled tensor over a whole array. */
template <class T, size_t N> Tensor<T> create(T (&buffer)[N], List<size_t> shape) { return Tensor<T>::create(buffer, N, shape); }
/** A tensor over a whole array, read-only if the array is const. */
template <class T, size_t N> Tensor<T> wrap(T (&buffer)[N], List<size_t> shape) { return Tensor<T>::wrap(buffer, N, shape); }

namespace detail {

template <class T> Status status_of(const Tensor<T> &tensor) { return tensor.status(); }
template <class T> Status status_of(const T &) { return {}; }
template <class T> const tensor_t *to_c(const Tensor<T> &tensor) { return tensor.c(); }
template <class T> T to_c(const T &value) { return value; }

/** Calls `function`, unless a tensor among the arguments holds an error. */
template <class Function, class... Arguments> Status call(Function function, const Arguments &...arguments) {
    for (Status status : {status_of(arguments)...})
        if (!status.ok()) return status;
    return function(to_c(arguments)...);
}

template <class T> struct Input { using type = Tensor<const T>; };

/** The `_f32` twin where T is float, so that no other dtype's kernel is linked. */
template <class T, auto any, auto f32> constexpr auto twin() {
    if constexpr (std::is_same_v<std::remove_const_t<T>, float>) return f32;
    else return any;
}

} // namespace detail

/** An operand whose element type follows from another argument. */
template <class T> using In = const typename detail::Input<T>::type &;
/** Where a result goes: `Tensor<const T>` does not convert to it. */
template <class T> using Out = const Tensor<T> &;
template <class T> using IfWritable = std::enable_if_t<!std::is_const_v<T>, Status>;

template <class T> IfWritable<T> copy(In<T> source, Out<T> out) { return detail::call(tensor_copy, source, out); }
template <class T> IfWritable<T> reshape_copy(In<T> source, Out<T> out) { return detail::call(tensor_reshape_copy, source, out); }
template <class T> IfWritable<T> reshape_gradient(In<T> gradient, Out<T> out) { return detail::call(tensor_reshape_gradient, gradient, out); }
template <class T, class U> IfWritable<U> cast(const Tensor<T> &source, Out<U> out) { return detail::call(tensor_cast, source, out); }

/** `out = source * scale + offset`, from sensor counts. It links the one kernel for T where C has a typed form. */
template <class T> Status cast_scaled(const Tensor<T> &source, float scale, float offset, Out<float> out) {
    constexpr tensor_dtype_t dtype = dtype_of<T>();
    constexpr auto function = dtype == TENSOR_I8    ? tensor_cast_scaled_i8_to_f32
                              : dtype == TENSOR_U8  ? tensor_cast_scaled_u8_to_f32
                              : dtype == TENSOR_I16 ? tensor_cast_scaled_i16_to_f32
                              : dtype == TENSOR_U16 ? tensor_cast_scaled_u16_to_f32
                              : dtype == TENSOR_I32 ? tensor_cast_scaled_i32_to_f32
                                                    : tensor_cast_scaled;
    return detail::call(function, source, scale, offset, out);
}

#define TENSOR_ANY_BINARY_(name)                                                                \
    template <class T> IfWritable<T> name(In<T> a, In<T> b, Out<T> out) {                       \
        return detail::call(detail::twin<T, tensor_##name, tensor_##name##_f32>(), a, b, out); \
    }
TENSOR_ANY_BINARY_(add) TENSOR_ANY_BINARY_(sub) TENSOR_ANY_BINARY_(mul) TENSOR_ANY_BINARY_(minimum) TENSOR_ANY_BINARY_(maximum)
#undef TENSOR_ANY_BINARY_

/** Integers are summed into a 64-bit `out`. No axes means all of them. */
template <class T, class U> IfWritable<U> sum(const Tensor<T> &x, List<int32_t> axes, Out<U> out) {
    return detail::call(detail::twin<T, tensor_sum, tensor_sum_f32>(), x, axes.size, axes.data, out);
}
template <class T, class U> IfWritable<U> argmax(const Tensor<T> &x, int32_t axis, Out<U> out) {
    return detail::call(detail::twin<T, tensor_argmax, tensor_argmax_f32>(), x, axis, out);
}
inline Status mean(In<float> x, List<int32_t> axes, Out<float> out) { return detail::call(tensor_mean, x, axes.size, axes.data, out); }
inline Status matmul(In<float> a, In<float> b, Out<float> out) { return detail::call(tensor_matmul, a, b, out); }

inline Status rfft(In<float> x, Out<float> out) { return detail::call(tensor_rfft, x, nullptr, out); }
inline Status rfft(In<float> x, In<float> window, Out<float> out) { return detail::call(tensor_rfft, x, window, out); }
inline Status stft(In<float> x, size_t size, size_t hop, Out<float> out) { return detail::call(tensor_stft, x, size, hop, nullptr, out); }
inline Status stft(In<float> x, size_t size, size_t hop, In<float> window, Out<float> out) {
    return detail::call(tensor_stft, x, size, hop, window, out);
}
inline Status complex_magnitude(In<float> x, Out<float> out) { return detail::call(tensor_complex_magnitude, x, out); }
inline Status complex_power(In<float> x, Out<float> out) { return detail::call(tensor_complex_power, x, out); }
inline Status hann_window(bool periodic, Out<float> out) { return detail::call(tensor_hann_window, periodic, out); }
inline Status hamming_window(bool periodic, Out<float> out) { return detail::call(tensor_hamming_window, periodic, out); }
inline Status mel(In<float> x, float sample_rate, float low, float high, bool slaney, bool equal_area, Out<float> out) {
    return detail::call(tensor_mel, x, sample_rate, low, high, slaney, equal_area, out);
}
inline Status dct(In<float> x, bool orthonormal, Out<float> out) { return detail::call(tensor_dct, x, orthonormal, out); }

// generated: eager calls, from the op table. Parentheses keep macros such as `abs` away from a name.
inline Status(div)(In<float> a, In<float> b, Out<float> out) { return detail::call(tensor_div, a, b, out); }
inline Status(pow)(In<float> a, In<float> b, Out<float> out) { return detail::call(tensor_pow, a, b, out); }
inline Status(neg)(In<float> x, Out<float> out) { return detail::call(tensor_neg, x, out); }
inline Status(abs)(In<float> x, Out<float> out) { return detail::call(tensor_abs, x, out); }
inline Status(sqrt)(In<float> x, Out<float> out) { return detail::call(tensor_sqrt, x, out); }
inline Status(exp)(In<float> x, Out<float> out) { return detail::call(tensor_exp, x, out); }
inline Status(log)(In<float> x, Out<float> out) { return detail::call(tensor_log, x, out); }
inline Status(sin)(In<float> x, Out<float> out) { return detail::call(tensor_sin, x, out); }
inline Status(cos)(In<float> x, Out<float> out) { return detail::call(tensor_cos, x, out); }
inline Status(tanh)(In<float> x, Out<float> out) { return detail::call(tensor_tanh, x, out); }
inline Status(sigmoid)(In<float> x, Out<float> out) { return detail::call(tensor_sigmoid, x, out); }
inline Status(relu)(In<float> x, Out<float> out) { return detail::call(tensor_relu, x, out); }
inline Status(relu6)(In<float> x, Out<float> out) { return detail::call(tensor_relu6, x, out); }
inline Status(gelu)(In<float> x, Out<float> out) { return detail::call(tensor_gelu, x, out); }
inline Status(silu)(In<float> x, Out<float> out) { return detail::call(tensor_silu, x, out); }
inline Status(leaky_relu)(In<float> x, float slope, Out<float> out) {
    return detail::call(tensor_leaky_relu, x, slope, out);
}
inline Status(elu)(In<float> x, float alpha, Out<float> out) { return detail::call(tensor_elu, x, alpha, out); }
inline Status(hard_swish)(In<float> x, Out<float> out) { return detail::call(tensor_hard_swish, x, out); }
inline Status(hard_sigmoid)(In<float> x, Out<float> out) { return detail::call(tensor_hard_sigmoid, x, out); }
inline Status(softplus)(In<float> x, Out<float> out) { return detail::call(tensor_softplus, x, out); }
inline Status(gelu_tanh)(In<float> x, Out<float> out) { return detail::call(tensor_gelu_tanh, x, out); }
inline Status(softmax)(In<float> x, int32_t axis, Out<float> out) { return detail::call(tensor_softmax, x, axis, out); }
inline Status(log_softmax)(In<float> x, int32_t axis, Out<float> out) {
    return detail::call(tensor_log_softmax, x, axis, out);
}
// end

class Random {
  public:
    explicit Random(uint32_t seed) { tensor_random_init(&random_, seed); }
    tensor_random_t *c() { return &random_; }
    Status below(uint32_t bound, uint32_t &value) { return tensor_random_below(c(), bound, &value); }
    Status uniform(float low, float high, Out<float> out) { return detail::call(tensor_random_uniform, c(), low, high, out); }
    Status normal(float mean, float deviation, Out<float> out) { return detail::call(tensor_random_normal, c(), mean, deviation, out); }
    Status layer(Out<float> weight) { return detail::call(tensor_random_layer, c(), weight, nullptr); }
    Status layer(Out<float> weight, Out<float> bias) { return detail::call(tensor_random_layer, c(), weight, bias); }

  private:
    tensor_random_t random_;
};

struct OptimizerOptions : tensor_optimizer_options_t {
    explicit OptimizerOptions(float rate) {
        tensor_optimizer_options_init(this, sizeof(tensor_optimizer_options_t));
        learning_rate = rate;
    }
};

struct ConvOptions : tensor_conv_options_t {
    ConvOptions() { tensor_conv_options_init(this, sizeof(tensor_conv_options_t)); }
};

/** Names a node of one graph; `Node{}` is an operand that is left out. */
struct Node {
    tensor_node_t handle = TENSOR_NO_NODE;
};

using Quantization = tensor_quantization_t;
inline constexpr int8_t unbounded[2] = {INT8_MIN, INT8_MAX};

struct QuantizedWindow : tensor_quantized_window_t {
    QuantizedWindow(uint16_t row_stride = 1, uint16_t column_stride = 1)
        : tensor_quantized_window_t{{row_stride, column_stride}, {1, 1}, {0, 0}, {0, 0}} {}
};

struct QuantizedLayer : tensor_quantized_layer_t {
    QuantizedLayer(Node weights, Node multiplier_table, Node biases, int32_t input_zero_point, const Quantization &output,
                   const int8_t (&limits)[2] = unbounded)
        : tensor_quantized_layer_t{weights.handle, multiplier_table.handle, biases.handle, input_zero_point, output, {limits[0], limits[1]}} {}
};

/** Storage for `Nodes` nodes, and an arena. It can be `static`. */
template <size_t Nodes, size_t ArenaBytes> struct GraphMemory {
    alignas(TENSOR_ARENA_ALIGN) unsigned char arena[ArenaBytes];
    alignas(void *) unsigned char storage[TENSOR_GRAPH_STORAGE_BYTES(Nodes)];
};

/**
 * The first recording error sticks, and `plan` reports it. Names and buffers must outlive the graph.
 * The destructor writes what a GPU has learned back to the tensors; call `download` first to see a failure.
 */
class Graph {
  public:
    Graph(void *storage, size_t storage_bytes, void *arena, size_t arena_bytes)
        : arena_(arena), arena_bytes_(arena_bytes), status_(tensor_graph_init(&graph_, storage, storage_bytes)) {}
    template <size_t Nodes, size_t ArenaBytes>
    explicit Graph(GraphMemory<Nodes, ArenaBytes> &memory) : Graph(memory.storage, sizeof memory.storage, memory.arena, ArenaBytes) {}
    Graph(const Graph &) = delete;
    Graph &operator=(const Graph &) = delete;
    ~Graph() { tensor_graph_deinit(c()); }

    tensor_graph_t *c() { return &graph_; }
    Status status() const { return status_.ok() ? tensor_graph_status(&graph_) : status_; }
    Status storage_bytes(size_t &bytes) const { return tensor_graph_storage_bytes(&graph_, &bytes); }
    Status arena_bytes(size_t &bytes) { return status_.ok() ? tensor_graph_arena_bytes(c(), &bytes) : status_; }
    Status plan() { return status_.ok() ? tensor_graph_plan(c(), arena_, arena_bytes_, nullptr) : status_; }

    /** The latest error with its node and shapes, in `buffer`; or without them, if they do not fit. */
    template <size_t N> const char *error_message(char (&buffer)[N]) const {
        return status_.ok() && tensor_graph_error_message(&graph_, buffer, N, nullptr) == TENSOR_OK ? buffer : status().message();
    }

    template <class T> Node input(const char *name, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        bool strided = strides.size != 0;
        if (strided && strides.size != shape.size) return stick(TENSOR_ERR_STRIDES);
        return record(tensor_graph_input_with, name, dtype_of<T>(), shape.size, shape.data, strided ? strides.data : nullptr, flags);
    }
    Node parameter(const char *name, Out<float> tensor) { return leaf(tensor_graph_parameter, name, tensor); }
    template <class T> Node frozen(const char *name, const Tensor<T> &tensor) { return leaf(tensor_graph_frozen, name, tensor); }
    Node state(const char *name, Out<float> tensor, bool batched = false) { return leaf(tensor_graph_state, name, tensor, batched); }
    Node output(const char *name, Node node) { return record(tensor_graph_output, name, node); }
    Node group(List<Node> nodes) { return record(tensor_graph_group, nodes.size, handles(nodes)); }
    Node gradient(Node leaf) { return record(tensor_graph_gradient, leaf); }

    // generated: graph methods, from the op table.
    Node(scalar)(float value) { return record(tensor_graph_scalar, value); }
    Node(carry)(Node state, Node value) { return record(tensor_graph_carry, state, value); }
    Node(reshape)(Node x, List<ptrdiff_t> shape) { return record(tensor_graph_reshape, x, shape.size, shape.data); }
    Node(reshape_gradient)(Node gradient, Node input) { return record(tensor_graph_reshape_gradient, gradient, input); }
    Node(transpose)(Node x, int32_t axis0, int32_t axis1) { return record(tensor_graph_transpose, x, axis0, axis1); }
    Node(permute)(Node x, List<int32_t> axes) { return record(tensor_graph_permute, x, axes.size, axes.data); }
    Node(slice)(Node x, int32_t axis, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t step = 1) {
        return record(tensor_graph_slice, x, axis, start, stop, step);
    }
    Node(select)(Node x, int32_t axis, ptrdiff_t index) { return record(tensor_graph_select, x, axis, index); }
    Node(flip)(Node x, int32_t axis) { return record(tensor_graph_flip, x, axis); }
    Node(broadcast)(Node x, List<size_t> shape) { return record(tensor_graph_broadcast, x, shape.size, shape.data); }
    Node(windows)(Node x, int32_t axis, size_t size, size_t step) {
        return record(tensor_graph_windows, x, axis, size, step);
    }
    Node(stop_gradient)(Node x) { return record(tensor_graph_stop_gradient, x); }
    Node(concat)(List<Node> parts, int32_t axis) {
        return record(tensor_graph_concat, parts.size, handles(parts), axis);
    }
    Node(index_select)(Node x, int32_t axis, Node indices) {
        return record(tensor_graph_index_select, x, axis, indices);
    }
    Node(gather)(Node x, int32_t axis, Node indices) { return record(tensor_graph_gather, x, axis, indices); }
    Node(where)(Node condition, Node a, Node b) { return record(tensor_graph_where, condition, a, b); }
    Node(cast)(Node x) { return record(tensor_graph_cast, x); }
    Node(dropout)(Node x, float probability, uint32_t seed) {
        return record(tensor_graph_dropout, x, probability, seed);
    }
    Node(add)(Node a, Node b) { return record(tensor_graph_add, a, b); }
    Node(sub)(Node a, Node b) { return record(tensor_graph_sub, a, b); }
    Node(mul)(Node a, Node b) { return record(tensor_graph_mul, a, b); }
    Node(div)(Node a, Node b) { return record(tensor_graph_div, a, b); }
    Node(minimum)(Node a, Node b) { return record(tensor_graph_minimum, a, b); }
    Node(maximum)(Node a, Node b) { return record(tensor_graph_maximum, a, b); }
    Node(pow)(Node a, Node b) { return record(tensor_graph_pow, a, b); }
    Node(neg)(Node x) { return record(tensor_graph_neg, x); }
    Node(abs)(Node x) { return record(tensor_graph_abs, x); }
    Node(sqrt)(Node x) { return record(tensor_graph_sqrt, x); }
    Node(exp)(Node x) { return record(tensor_graph_exp, x); }
    Node(log)(Node x) { return record(tensor_graph_log, x); }
    Node(sin)(Node x) { return record(tensor_graph_sin, x); }
    Node(cos)(Node x) { return record(tensor_graph_cos, x); }
    Node(tanh)(Node x) { return record(tensor_graph_tanh, x); }
    Node(sigmoid)(Node x) { return record(tensor_graph_sigmoid, x); }
    Node(relu)(Node x) { return record(tensor_graph_relu, x); }
    Node(relu6)(Node x) { return record(tensor_graph_relu6, x); }
    Node(gelu)(Node x) { return record(tensor_graph_gelu, x); }
    Node(silu)(Node x) { return record(tensor_graph_silu, x); }
    Node(leaky_relu)(Node x, float slope = 0.01f) { return record(tensor_graph_leaky_relu, x, slope); }
    Node(clamp)(Node x, float low, float high) { return record(tensor_graph_clamp, x, low, high); }
    Node(elu)(Node x, float alpha = 1.0f) { return record(tensor_graph_elu, x, alpha); }
    Node(hard_swish)(Node x) { return record(tensor_graph_hard_swish, x); }
    Node(hard_sigmoid)(Node x) { return record(tensor_graph_hard_sigmoid, x); }
    Node(softplus)(Node x) { return record(tensor_graph_softplus, x); }
    Node(gelu_tanh)(Node x) { return record(tensor_graph_gelu_tanh, x); }
    Node(sum)(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return record(tensor_graph_sum, x, axes.size, axes.data, keep_axes);
    }
    Node(mean)(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return record(tensor_graph_mean, x, axes.size, axes.data, keep_axes);
    }
    Node(variance)(Node x, List<int32_t> axes = {}, size_t correction = 1, bool keep_axes = false) {
        return record(tensor_graph_variance, x, axes.size, axes.data, correction, keep_axes);
    }
    Node(max)(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return record(tensor_graph_max, x, axes.size, axes.data, keep_axes);
    }
    Node(min)(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return record(tensor_graph_min, x, axes.size, axes.data, keep_axes);
    }
    Node(softmax)(Node x, int32_t axis) { return record(tensor_graph_softmax, x, axis); }
    Node(log_softmax)(Node x, int32_t axis) { return record(tensor_graph_log_softmax, x, axis); }
    Node(matmul)(Node a, Node b) { return record(tensor_graph_matmul, a, b); }
    Node(linear)(Node x, Node weight, Node bias = {}) { return record(tensor_graph_linear, x, weight, bias); }
    Node(layer_norm)(Node x, size_t axes, Node weight = {}, Node bias = {}, float epsilon = 1e-5f) {
        return record(tensor_graph_layer_norm, x, axes, weight, bias, epsilon);
    }
    Node(batch_norm)(Node x, Node mean, Node variance, Node weight = {}, Node bias = {}, float momentum = 0.1f, float epsilon = 1e-5f) {
        return record(tensor_graph_batch_norm, x, mean, variance, weight, bias, momentum, epsilon);
    }
    Node(frozen_batch_norm)(Node x, Node mean, Node variance, Node weight = {}, Node bias = {}, float epsilon = 1e-5f) {
        return record(tensor_graph_frozen_batch_norm, x, mean, variance, weight, bias, epsilon);
    }
    Node(lstm)(Node x, Node weight_ih, Node weight_hh, Node bias_ih = {}, Node bias_hh = {}, Node hidden = {}, Node cell = {}, bool reverse = false, bool last_only = false) {
        return record(tensor_graph_lstm, x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, cell, reverse, last_only);
    }
    Node(gru)(Node x, Node weight_ih, Node weight_hh, Node bias_ih = {}, Node bias_hh = {}, Node hidden = {}, bool reverse = false, bool last_only = false, bool reset_first = false) {
        return record(tensor_graph_gru, x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, reverse, last_only, reset_first);
    }
    Node(rnn)(Node x, Node weight_ih, Node weight_hh, Node bias_ih = {}, Node bias_hh = {}, Node hidden = {}, bool reverse = false, bool last_only = false, bool relu = false) {
        return record(tensor_graph_rnn, x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, reverse, last_only, relu);
    }
    Node(last_hidden)(Node y) { return record(tensor_graph_last_hidden, y); }
    Node(last_cell)(Node y) { return record(tensor_graph_last_cell, y); }
    Node(mse_loss)(Node prediction, Node target) { return record(tensor_graph_mse_loss, prediction, target); }
    Node(l1_loss)(Node prediction, Node target) { return record(tensor_graph_l1_loss, prediction, target); }
    Node(huber_loss)(Node prediction, Node target, float delta = 1) {
        return record(tensor_graph_huber_loss, prediction, target, delta);
    }
    Node(bce_with_logits)(Node logits, Node target) { return record(tensor_graph_bce_with_logits, logits, target); }
    Node(cross_entropy)(Node logits, Node labels) { return record(tensor_graph_cross_entropy, logits, labels); }
    Node(soft_cross_entropy)(Node logits, Node probabilities) {
        return record(tensor_graph_soft_cross_entropy, logits, probabilities);
    }
    Node(with_scale)(Node x, const Quantization &quantization) {
        return record(tensor_graph_with_scale, x, &quantization);
    }
    Node(quantize)(Node x, const Quantization &result) { return record(tensor_graph_quantize, x, &result); }
    Node(dequantize)(Node x, const Quantization &quantization) {
        return record(tensor_graph_dequantize, x, &quantization);
    }
    Node(requantize)(Node x, const Quantization &x_quantization, const Quantization &result, bool to_u8 = false) {
        return record(tensor_graph_requantize, x, &x_quantization, &result, to_u8);
    }
    Node(quantized_conv2d)(Node x, const QuantizedLayer &layer, const QuantizedWindow &window = {}) {
        return record(tensor_graph_quantized_conv2d, x, &layer, &window);
    }
    Node(quantized_depthwise_conv2d)(Node x, const QuantizedLayer &layer, const QuantizedWindow &window = {}) {
        return record(tensor_graph_quantized_depthwise_conv2d, x, &layer, &window);
    }
    Node(quantized_linear)(Node x, const QuantizedLayer &layer) {
        return record(tensor_graph_quantized_linear, x, &layer);
    }
    Node(quantized_add)(Node a, const Quantization &a_quantization, Node b, const Quantization &b_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return record(tensor_graph_quantized_add, a, &a_quantization, b, &b_quantization, &result, bounds);
    }
    Node(quantized_sub)(Node a, const Quantization &a_quantization, Node b, const Quantization &b_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return record(tensor_graph_quantized_sub, a, &a_quantization, b, &b_quantization, &result, bounds);
    }
    Node(quantized_mul)(Node a, const Quantization &a_quantization, Node b, const Quantization &b_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return record(tensor_graph_quantized_mul, a, &a_quantization, b, &b_quantization, &result, bounds);
    }
    Node(quantized_max_pool2d)(Node x, const uint16_t (&size)[2], const QuantizedWindow &window, const int8_t (&bounds)[2] = unbounded) {
        return record(tensor_graph_quantized_max_pool2d, x, size, &window, bounds);
    }
    Node(quantized_avg_pool2d)(Node x, const uint16_t (&size)[2], const QuantizedWindow &window, const int8_t (&bounds)[2] = unbounded) {
        return record(tensor_graph_quantized_avg_pool2d, x, size, &window, bounds);
    }
    Node(quantized_mean)(Node x, const Quantization &x_quantization, const Quantization &result, List<int32_t> axes = {}, bool keep_axes = false) {
        return record(tensor_graph_quantized_mean, x, &x_quantization, &result, axes.size, axes.data, keep_axes);
    }
    Node(quantized_softmax)(Node x, float x_scale, float beta = 1) {
        return record(tensor_graph_quantized_softmax, x, x_scale, beta);
    }
    Node(quantized_sigmoid)(Node x, const Quantization &quantization) {
        return record(tensor_graph_quantized_sigmoid, x, &quantization);
    }
    Node(quantized_tanh)(Node x, const Quantization &quantization) {
        return record(tensor_graph_quantized_tanh, x, &quantization);
    }
    Node(quantized_hard_swish)(Node x, const Quantization &x_quantization, const Quantization &result) {
        return record(tensor_graph_quantized_hard_swish, x, &x_quantization, &result);
    }
    Node(quantized_leaky_relu)(Node x, const Quantization &x_quantization, const Quantization &result, float slope) {
        return record(tensor_graph_quantized_leaky_relu, x, &x_quantization, &result, slope);
    }
    Node(quantized_clamp)(Node x, const Quantization &x_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return record(tensor_graph_quantized_clamp, x, &x_quantization, &result, bounds);
    }
    Node(quantized_relu)(Node x, const Quantization &x_quantization, const Quantization &result) {
        return record(tensor_graph_quantized_relu, x, &x_quantization, &result);
    }
    Node(quantized_relu6)(Node x, const Quantization &x_quantization, const Quantization &result) {
        return record(tensor_graph_quantized_relu6, x, &x_quantization, &result);
    }
    Node(quantized_concat)(List<Node> parts, int32_t axis) {
        return record(tensor_graph_quantized_concat, parts.size, handles(parts), axis);
    }
    Node(argmax)(Node x, int32_t axis, bool keep_axes = false) {
        return record(tensor_graph_argmax, x, axis, keep_axes);
    }
    Node(rfft)(Node x, Node window = {}) { return record(tensor_graph_rfft, x, window); }
    Node(stft)(Node x, size_t size, size_t hop, Node window = {}) {
        return record(tensor_graph_stft, x, size, hop, window);
    }
    Node(complex_magnitude)(Node x) { return record(tensor_graph_complex_magnitude, x); }
    Node(complex_power)(Node x) { return record(tensor_graph_complex_power, x); }
    Node(hann_window)(size_t length, bool periodic = true) {
        return record(tensor_graph_hann_window, length, periodic);
    }
    Node(hamming_window)(size_t length, bool periodic = true) {
        return record(tensor_graph_hamming_window, length, periodic);
    }
    Node(mel)(Node x, size_t bands, float sample_rate, float low, float high, bool slaney = false, bool equal_area = false) {
        return record(tensor_graph_mel, x, bands, sample_rate, low, high, slaney, equal_area);
    }
    Node(dct)(Node x, size_t count, bool orthonormal = true) { return record(tensor_graph_dct, x, count, orthonormal); }
    // end

#define TENSOR_OPTIMIZER_(name) \
    Node name(Node loss, const OptimizerOptions &options) { return record(tensor_graph_##name, loss, &options); }
    TENSOR_OPTIMIZER_(sgd) TENSOR_OPTIMIZER_(adam) TENSOR_OPTIMIZER_(adamw)
#define TENSOR_POOL_(kind)                                                                                   \
    Node kind##_pool1d(Node x, size_t size, size_t stride, size_t padding = 0) {                             \
        return record(tensor_graph_##kind##_pool1d, x, size, stride, padding);                               \
    }                                                                                                        \
    Node kind##_pool2d(Node x, const size_t (&size)[2], const size_t (&stride)[2], const size_t (&padding)[2] = {0, 0}) { \
        return record(tensor_graph_##kind##_pool2d, x, size, stride, padding);                               \
    }
    TENSOR_POOL_(max) TENSOR_POOL_(avg)
#undef TENSOR_OPTIMIZER_
#undef TENSOR_POOL_

    Node pad(Node x, List<size_t> before, List<size_t> after, float value = 0) {
        return before.size != after.size ? stick(TENSOR_ERR_AXIS) : record(tensor_graph_pad, x, before.size, before.data, after.data, value);
    }
    Node quantized_pad(Node x, List<size_t> before, List<size_t> after, int8_t value) {
        return before.size != after.size ? stick(TENSOR_ERR_AXIS) : record(tensor_graph_quantized_pad, x, before.size, before.data, after.data, value);
    }
    Node conv1d(Node x, Node weight, Node bias = {}, const ConvOptions &options = {}) {
        return record(tensor_graph_conv1d, x, weight, bias, &options);
    }
    Node conv2d(Node x, Node weight, Node bias = {}, const ConvOptions &options = {}) {
        return record(tensor_graph_conv2d, x, weight, bias, &options);
    }
    Node conv_transpose2d(Node x, Node weight, Node bias = {}, const ConvOptions &options = {},
                          const size_t (&output_padding)[2] = {0, 0}) {
        return record(tensor_graph_conv_transpose2d, x, weight, bias, &options, output_padding);
    }
    Node compare(Node a, tensor_comparison_t comparison, Node b) { return record(tensor_graph_compare, a, comparison, b); }
    Node backward(Node output, Node output_gradient = {}, bool training = false) {
        return record(tensor_graph_backward, output, output_gradient, training);
    }

    Status find(const char *name, Node &node) const { return tensor_graph_find(&graph_, name, &node.handle); }
    Status set_device(const char *device) { return tensor_graph_set_device(c(), device); }
    Status download() { return tensor_graph_download(c()); }
    Status upload() { return tensor_graph_upload(c()); }
    Status set_learning_rate(float rate) { return tensor_graph_set_learning_rate(c(), rate); }
    template <class T> Status bind(Node input, const Tensor<T> &tensor) { return detail::call(tensor_graph_bind, c(), input.handle, tensor); }
    Status run(Node entry, size_t batch) { return tensor_graph_run(c(), entry.handle, batch); }
    Status start(Node entry, size_t batch) { return tensor_graph_start(c(), entry.handle, batch); }
    Status advance(size_t nodes, bool &finished) { return tensor_graph_advance(c(), nodes, &finished); }
    Status read(Node node, float &value) { return tensor_graph_read_f32(c(), node.handle, &value); }
    /** Valid until the next run starts. */
    template <class T = float> Tensor<const T> read(Node node) {
        tensor_t view{};
        Status status = tensor_graph_read(c(), node.handle, &view);
        return Tensor<const T>(view, status);
    }

  private:
    static tensor_node_t to_c(Node node) { return node.handle; }
    template <class T> static T to_c(T value) { return value; }
    static const tensor_node_t *handles(List<Node> nodes) { return reinterpret_cast<const tensor_node_t *>(nodes.data); }

    template <class Call, class... Arguments> Node record(Call call, Arguments... arguments) { return {call(c(), to_c(arguments)...)}; }

    template <class Call, class T, class... Rest> Node leaf(Call call, const char *name, const Tensor<T> &tensor, Rest... rest) {
        return tensor.status().ok() ? record(call, name, tensor.c(), rest...) : stick(tensor.status());
    }

    /** Keeps an error that this layer found, unless an earlier one has stuck. */
    Node stick(Status error) {
        if (status().ok()) status_ = error;
        return {};
    }

    tensor_graph_t graph_{};
    void *arena_;
    size_t arena_bytes_;
    Status status_;
};

} // namespace baretensor

#endif
