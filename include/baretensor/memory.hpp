// Tensors cut from one buffer, which must outlive them. Neither class can be copied or moved.
#ifndef TENSOR_BARETENSOR_MEMORY_HPP
#define TENSOR_BARETENSOR_MEMORY_HPP

#include "tensor.hpp"

namespace baretensor {
namespace detail {

/** Makes a C call that takes an allocator, a layout, and where its answer goes. */
template <class T, class Call, class Allocator, class Answer>
Status ask(Call call, Allocator *allocator, List<size_t> shape, List<ptrdiff_t> strides, uint32_t flags, Answer *answer) {
    static_assert(!std::is_const_v<T>, "a read-only tensor cannot be zero-filled");
    if (!suit(strides, shape)) return TENSOR_ERR_STRIDES;
    return call(allocator, dtype_of<T>(), shape.size, shape.data, or_null(strides), flags, answer);
}

/** A size that C reports; 0 if the allocator could not be set up. */
template <class Call, class Allocator> size_t figure(Call call, const Allocator *allocator) {
    size_t bytes = 0;
    call(allocator, &bytes);
    return bytes;
}

} // namespace detail

/** Makes zeroed tensors, and releases them in reverse order. */
class Arena {
  public:
    Arena(void *buffer, size_t bytes) : status_(tensor_arena_init(&arena_, buffer, bytes)) {}
    template <class Array, class = detail::IfWritableArray<Array>> explicit Arena(Array &buffer) : Arena(&buffer, sizeof buffer) {}
    Arena(const Arena &) = delete;
    Arena &operator=(const Arena &) = delete;

    tensor_arena_t *c() { return &arena_; }
    Status status() const { return status_; }

    template <class T = float> Tensor<T> create(List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        return Tensor<T>::from([&](tensor_t *made) {
            return status_.ok() ? detail::ask<T>(tensor_arena_create, c(), shape, strides, flags, made) : status_;
        });
    }

    /** What `high_water` would be after `create`, whether or not the tensor fits. */
    template <class T = float>
    Status required_bytes(size_t &bytes, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) const {
        return detail::ask<T>(tensor_arena_required_bytes, &arena_, shape, strides, flags, &bytes);
    }

    size_t mark() const { return detail::figure(tensor_arena_mark, &arena_); }
    /** The tensors made since `position`, which `mark` gave, must not be used again. */
    Status release(size_t position) { return tensor_arena_release(c(), position); }
    Status reset() { return tensor_arena_reset(c()); }
    size_t used() const { return detail::figure(tensor_arena_used, &arena_); }
    size_t high_water() const { return detail::figure(tensor_arena_high_water, &arena_); }

  private:
    tensor_arena_t arena_{};
    Status status_;
};

/** Makes zeroed tensors that are released in any order. It needs the feature `heap`, and its two hooks. */
class Heap {
  public:
    Heap(void *region, size_t bytes) : status_(tensor_heap_init(&heap_, region, bytes)) {}
    template <class Array, class = detail::IfWritableArray<Array>> explicit Heap(Array &region) : Heap(&region, sizeof region) {}
    Heap(const Heap &) = delete;
    Heap &operator=(const Heap &) = delete;

    tensor_heap_t *c() { return &heap_; }
    Status status() const { return status_; }

    template <class T = float> Tensor<T> create(List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        return Tensor<T>::from([&](tensor_t *made) {
            return status_.ok() ? detail::ask<T>(tensor_heap_create, c(), shape, strides, flags, made) : status_;
        });
    }

    /** The bytes that a tensor takes in any heap. */
    template <class T = float>
    static Status required_bytes(size_t &bytes, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        if (!detail::suit(strides, shape)) return TENSOR_ERR_STRIDES;
        return tensor_heap_required_bytes(dtype_of<T>(), shape.size, shape.data, detail::or_null(strides), flags, &bytes);
    }

    /** `tensor` then holds TENSOR_ERR_UNINITIALIZED. Its copies and views must not be used again. */
    template <class T> Status release(Tensor<T> &tensor) {
        tensor_t freed = *tensor.c();
        Status result = tensor.status().ok() ? tensor_heap_free(c(), &freed) : tensor.status();
        if (result.ok()) tensor = {};
        return result;
    }

    size_t used() const { return detail::figure(tensor_heap_used, &heap_); }
    size_t available() const { return detail::figure(tensor_heap_available, &heap_); }

  private:
    tensor_heap_t heap_{};
    Status status_;
};

} // namespace baretensor

#endif
