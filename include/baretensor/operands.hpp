// The arguments of eager calls, and how they reach C.
#ifndef TENSOR_BARETENSOR_OPERANDS_HPP
#define TENSOR_BARETENSOR_OPERANDS_HPP

#include "tensor.hpp"

namespace baretensor {
namespace detail {

/** Keeps a parameter out of template argument deduction. */
template <class T> struct Exactly { using type = T; };

/** A number as a tensor of rank 0. An integer T takes only integers, and one that it cannot hold is an error. */
template <class T> class Number {
    template <class U>
    static constexpr bool takes = std::is_floating_point_v<T> ? std::is_arithmetic_v<U>
                                  : std::is_integral_v<T>     ? std::is_integral_v<U>
                                                              : std::is_same_v<T, U>;

  public:
    template <class U, class = std::enable_if_t<takes<U>>> Number(U value) : value_(static_cast<T>(value)) {
        if constexpr (std::is_integral_v<T>) fits_ = static_cast<U>(value_) == value && (value_ > T{}) == (value > U{});
    }

    Tensor<const T> tensor() const {
        return fits_ ? Tensor<const T>::wrap(&value_, 1, {}) : Tensor<const T>({}, TENSOR_ERR_ARGUMENT);
    }

  private:
    T value_;
    bool fits_ = true;
};

/** Tensors that lie one after another. */
template <class T> struct Several {
    static_assert(sizeof(Tensor<T>) == sizeof(tensor_t) && std::is_standard_layout_v<Tensor<T>>);
    template <class U> using IfSame = std::enable_if_t<std::is_same_v<const U, const T>>;

    Several(std::initializer_list<Tensor<const T>> items) : Several(items.begin(), items.size()) {}
    template <class U, size_t Count, class = IfSame<U>> Several(const Tensor<U> (&items)[Count]) : Several(items, Count) {}
    template <class U, size_t Count, class = IfSame<U>>
    Several(const std::array<Tensor<U>, Count> &items) : Several(items.data(), Count) {}
    template <class U, class = IfSame<U>> Several(List<Tensor<U>> items) : Several(items.data, items.size) {}
    explicit Several(const View *items, size_t count) : data(reinterpret_cast<const tensor_t *>(items)), size(count) {}

    const tensor_t *data;
    size_t size;
};

/** A list that C takes with no length, since it has an item for each axis of a tensor. */
struct PerAxis {
    List<size_t> items;
    size_t rank;
};

} // namespace detail

/** An operand whose element type follows from another argument. */
template <class T> using In = const typename detail::Exactly<Tensor<const T>>::type &;
/** Where a result goes: `Tensor<const T>` does not convert to it. */
template <class T> using Out = const Tensor<T> &;
template <class T> using IfWritable = std::enable_if_t<!std::is_const_v<T>, Status>;
/** A number in place of an operand. */
template <class T> using Scalar = const typename detail::Exactly<detail::Number<std::remove_const_t<T>>>::type &;
/** `{a, b}`, an array of tensors, or a `List` of them. */
template <class T> using Parts = typename detail::Exactly<detail::Several<T>>::type;
/** A setting that C casts to T, such as a bound of `clamp`. */
template <class T> using Constant = std::conditional_t<std::is_same_v<T, float>, float, double>;

/** An f32 operand, or `{}` to leave it out. It lives only as long as the call. */
struct OptionalIn {
    OptionalIn() = default;
    OptionalIn(In<float> operand) : tensor(operand.c()) {}
    const tensor_t *tensor = nullptr;
};

namespace detail {

template <class T> Status status_of(const T &argument) {
    if constexpr (std::is_base_of_v<View, T>) return argument.status();
    else return static_cast<void>(argument), Status();
}
inline Status status_of(OptionalIn operand) { return operand.tensor ? View::status_of(*operand.tensor) : Status(); }
inline Status status_of(PerAxis list) { return list.items.size == list.rank ? TENSOR_OK : TENSOR_ERR_AXIS; }
template <class T> Status status_of(Several<T> parts) {
    Status result;
    for (size_t at = 0; parts.data && at < parts.size && result.ok(); at++) result = View::status_of(parts.data[at]);
    return result;
}

template <class T> auto to_c(const T &argument) {
    if constexpr (std::is_base_of_v<View, T>) return argument.c();
    else return argument;
}
inline const tensor_t *to_c(OptionalIn operand) { return operand.tensor; }
inline const size_t *to_c(PerAxis list) { return list.items.data; }
template <class T> const tensor_t *to_c(Several<T> parts) { return parts.data; }

/** Calls `function`, unless an argument holds an error. */
template <class Function, class... Arguments> Status call(Function function, const Arguments &...arguments) {
    Status result;
    return ((result = status_of(arguments)).ok() && ...) ? function(to_c(arguments)...) : result;
}

/** The C call that links only the kernel from T to U, where there is one. */
template <class T, class U> constexpr auto typed_cast() {
    constexpr tensor_dtype_t from = dtype_of<T>(), to = dtype_of<U>();
    if constexpr (from == TENSOR_F16 && to == TENSOR_F32) return tensor_cast_f16_to_f32;
    else if constexpr (from == TENSOR_BF16 && to == TENSOR_F32) return tensor_cast_bf16_to_f32;
    else if constexpr (from == TENSOR_F32 && to == TENSOR_F16) return tensor_cast_f32_to_f16;
    else if constexpr (from == TENSOR_F32 && to == TENSOR_BF16) return tensor_cast_f32_to_bf16;
    else return tensor_cast;
}

} // namespace detail
} // namespace baretensor

#endif
