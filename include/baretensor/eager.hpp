// Calls that compute at once. Those of the ops that a graph has too are generated.
#ifndef TENSOR_BARETENSOR_EAGER_HPP
#define TENSOR_BARETENSOR_EAGER_HPP

#include "generated/eager_ops.hpp"

namespace baretensor {
namespace detail {

/** As `typed_cast`, for the two calls that scale. */
template <class T, class U> constexpr auto typed_cast_scaled() {
    constexpr tensor_dtype_t from = dtype_of<T>(), to = dtype_of<U>();
    if constexpr (from == TENSOR_I8 && to == TENSOR_F32) return tensor_cast_scaled_i8_to_f32;
    else if constexpr (from == TENSOR_U8 && to == TENSOR_F32) return tensor_cast_scaled_u8_to_f32;
    else if constexpr (from == TENSOR_I16 && to == TENSOR_F32) return tensor_cast_scaled_i16_to_f32;
    else if constexpr (from == TENSOR_U16 && to == TENSOR_F32) return tensor_cast_scaled_u16_to_f32;
    else if constexpr (from == TENSOR_I32 && to == TENSOR_F32) return tensor_cast_scaled_i32_to_f32;
    else if constexpr (from == TENSOR_F32 && to == TENSOR_I8) return tensor_cast_scaled_f32_to_i8;
    else if constexpr (from == TENSOR_F32 && to == TENSOR_U8) return tensor_cast_scaled_f32_to_u8;
    else if constexpr (from == TENSOR_F32 && to == TENSOR_I16) return tensor_cast_scaled_f32_to_i16;
    else if constexpr (from == TENSOR_F32 && to == TENSOR_U16) return tensor_cast_scaled_f32_to_u16;
    else if constexpr (from == TENSOR_F32 && to == TENSOR_I32) return tensor_cast_scaled_f32_to_i32;
    else return tensor_cast_scaled;
}

template <class T, class U> constexpr auto typed_ring_cast_scaled() {
    constexpr tensor_dtype_t from = dtype_of<T>(), to = dtype_of<U>();
    if constexpr (from == TENSOR_I16 && to == TENSOR_F32) return tensor_ring_cast_scaled_i16_to_f32;
    else if constexpr (from == TENSOR_U16 && to == TENSOR_F32) return tensor_ring_cast_scaled_u16_to_f32;
    else if constexpr (from == TENSOR_I32 && to == TENSOR_F32) return tensor_ring_cast_scaled_i32_to_f32;
    else return tensor_ring_cast_scaled;
}

} // namespace detail

template <class T> IfWritable<T> copy(In<T> source, Out<T> out) { return detail::call(tensor_copy, source, out); }
template <class T> IfWritable<T> copy(Scalar<T> source, Out<T> out) { return copy(source.tensor(), out); }
template <class T> IfWritable<T> reshape_copy(In<T> source, Out<T> out) {
    return detail::call(tensor_reshape_copy, source, out);
}
template <class T> IfWritable<T> fill(Constant<T> value, Out<T> out) {
    return detail::call(detail::twin<T, tensor_fill, tensor_fill_f32>(), value, out);
}

/** Integers are summed into a 64-bit `out`. */
template <class T, class U> IfWritable<U> dot(const Tensor<T> &a, In<T> b, Out<U> out) {
    return detail::call(detail::twin<T, tensor_dot, tensor_dot_f32>(), a, b, out);
}

template <class T, class Index> IfWritable<T> scatter_add(In<T> source, int32_t axis, const Tensor<Index> &indices, Out<T> out) {
    return detail::call(detail::twin<T, tensor_scatter_add, tensor_scatter_add_f32>(), source, axis, indices, out);
}

/** `out = source * scale + offset`, where one of the two is float. */
template <class T, class U> IfWritable<U> cast_scaled(const Tensor<T> &source, float scale, float offset, Out<U> out) {
    return detail::call(detail::typed_cast_scaled<T, U>(), source, scale, offset, out);
}

template <class T> IfWritable<T> ring_copy(In<T> ring, int32_t axis, size_t start, Out<T> out) {
    return detail::call(tensor_ring_copy, ring, axis, start, out);
}

template <class T, class U>
IfWritable<U> ring_cast_scaled(const Tensor<T> &ring, int32_t axis, size_t start, float scale, float offset, Out<U> out) {
    return detail::call(detail::typed_ring_cast_scaled<T, U>(), ring, axis, start, scale, offset, out);
}

} // namespace baretensor

#endif
