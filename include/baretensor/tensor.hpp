// Typed tensors: making one, its elements, and its views.
#ifndef TENSOR_BARETENSOR_TENSOR_HPP
#define TENSOR_BARETENSOR_TENSOR_HPP

#include "view.hpp"
#include <limits>

// Even at -Os: making a tensor then folds to the C call, where a shared copy would test each argument.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define TENSOR_INLINE_ __attribute__((always_inline)) inline
#else
#define TENSOR_INLINE_ inline
#endif

namespace baretensor {

/** A view of a buffer that the caller owns. `Tensor<const T>` is read-only, and a `Tensor<T>` is one too. */
template <class T> class Tensor : public std::conditional_t<std::is_const_v<T>, detail::View, Tensor<const T>> {
    using Base = std::conditional_t<std::is_const_v<T>, detail::View, Tensor<const T>>;
    using Element = std::remove_const_t<T>;
    using Unwritten = detail::Unwritten;
    template <class> friend class Tensor;

  public:
    /** Holds TENSOR_ERR_UNINITIALIZED. */
    constexpr Tensor() = default;

    /** Adopts a C tensor, if its dtype is T's. */
    explicit Tensor(const tensor_t &tensor, Status result = {}) : Base(Unwritten{}) {
        this->tensor_ = tensor;
        this->keep(result.ok() && tensor.desc.dtype != dtype_of<T>() ? TENSOR_ERR_DTYPE_MISMATCH : result);
    }

    /** Zero-fills `count` elements at `buffer`. */
    TENSOR_INLINE_ static Tensor create(T *buffer, size_t count, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        static_assert(!std::is_const_v<T>, "a read-only tensor cannot be zero-filled");
        return over(tensor_create, buffer, count, shape, strides, flags);
    }

    /** Keeps the contents. */
    TENSOR_INLINE_ static Tensor wrap(T *buffer, size_t count, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        if constexpr (std::is_const_v<T>) return over(tensor_wrap_const, buffer, count, shape, strides, flags);
        else return over(tensor_wrap, buffer, count, shape, strides, flags);
    }

    /** What `write`, a C call that is given a `tensor_t *` and returns a status, makes; if its dtype is T's. */
    template <class Write> static Tensor from(Write write) {
        return made_by([&](tensor_t *made) -> Status {
            Status result = write(made);
            return result.ok() && made->desc.dtype != dtype_of<T>() ? TENSOR_ERR_DTYPE_MISMATCH : result;
        });
    }

    /** The bytes that `create` or `wrap` needs for this layout. */
    static Status required_bytes(size_t &bytes, List<size_t> shape, List<ptrdiff_t> strides = {}, uint32_t flags = 0) {
        if (!detail::suit(strides, shape)) return TENSOR_ERR_STRIDES;
        return tensor_required_bytes(dtype_of<T>(), shape.size, shape.data, detail::or_null(strides), flags, &bytes);
    }

    /**
     * The element with one index an axis. Where there is none, as in a failed tensor, it is a stand-in that holds NaN,
     * or 0 if T has no NaN, and writing to it changes no tensor. `get` and `set` say why.
     */
    template <class... Index> T &operator()(Index... index) const {
        static_assert(sizeof...(Index) <= TENSOR_MAX_RANK, "no tensor has that many axes");
        static_assert(((std::is_integral_v<Index> || std::is_enum_v<Index>) && ...), "an index is an integer");
        using Wide = std::conditional_t<((sizeof(Index) > sizeof(size_t)) || ...), uint64_t, size_t>;
        const tensor_desc_t &layout = this->tensor_.desc;
        [[maybe_unused]] size_t axis = 0;
        size_t at = layout.offset;
        bool found = layout.rank == sizeof...(Index) &&
                     ((static_cast<Wide>(index) < layout.shape[axis] &&
                       (at += static_cast<size_t>(index) * static_cast<size_t>(layout.strides[axis++]), true)) && ...);
        T *element = found ? span(at, 1) : nullptr;
        return element ? *element : stand_in();
    }

    /** The first of `size()` consecutive elements, in row-major order. Null for any other layout, or a failed tensor. */
    T *data() const { return this->is_contiguous() ? span(this->tensor_.desc.offset, this->size()) : nullptr; }

    Status get(List<size_t> index, Element &value) const {
        if (Status result = check(index); !result.ok()) return result;
        if constexpr (std::is_same_v<Element, float>) return tensor_get_f32(this->c(), index.data, &value);
        else return tensor_get(this->c(), index.data, dtype_of<T>(), &value);
    }

    Status set(List<size_t> index, Element value) const {
        static_assert(!std::is_const_v<T>, "the tensor is read-only");
        if (Status result = check(index); !result.ok()) return result;
        if constexpr (std::is_same_v<Element, float>) return tensor_set_f32(this->c(), index.data, value);
        else return tensor_set(this->c(), index.data, dtype_of<T>(), &value);
    }

    /** For `for (auto &value : tensor)`, in row-major order on any strides. A failed tensor has no elements. */
    class Iterator {
      public:
        explicit Iterator(const Tensor &tensor) {
            if (tensor.is_open() && tensor_iterator_init(&rest_, tensor.c()) == TENSOR_OK) ++*this;
        }
        T &operator*() const { return *element_; }
        Iterator &operator++() { return element_ = static_cast<T *>(tensor_iterator_next(&rest_)), *this; }
        bool operator!=(std::nullptr_t) const { return element_ != nullptr; }

      private:
        tensor_iterator_t rest_{};
        T *element_ = nullptr;
    };
    Iterator begin() const { return Iterator(*this); }
    std::nullptr_t end() const { return nullptr; }

    // generated: views, from the op table.
    Tensor<T> reshape(List<ptrdiff_t> shape) const { return view<T>(tensor_reshape, shape.size, shape.data); }
    Tensor<T> transpose(int32_t axis0, int32_t axis1) const { return view<T>(tensor_transpose, axis0, axis1); }
    Tensor<T> permute(List<int32_t> axes) const { return view<T>(tensor_permute, axes.size, axes.data); }
    Tensor<T> slice(int32_t axis, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t step = 1) const {
        return view<T>(tensor_slice, axis, start, stop, step);
    }
    Tensor<T> select(int32_t axis, ptrdiff_t index) const { return view<T>(tensor_select, axis, index); }
    Tensor<T> flip(int32_t axis) const { return view<T>(tensor_flip, axis); }
    Tensor<const T> broadcast(List<size_t> shape) const {
        return view<const T>(tensor_broadcast, shape.size, shape.data);
    }
    Tensor<const T> windows(int32_t axis, size_t size, size_t step) const {
        return view<const T>(tensor_windows, axis, size, step);
    }
    // end

    Tensor flatten() const { return view<T>(tensor_flatten); }
    Tensor squeeze(int32_t axis) const { return view<T>(tensor_squeeze, axis); }
    Tensor squeeze_all() const { return view<T>(tensor_squeeze_all); }
    Tensor unsqueeze(int32_t axis) const { return view<T>(tensor_unsqueeze, axis); }
    Tensor diagonal(ptrdiff_t offset = 0, int32_t axis0 = 0, int32_t axis1 = 1) const {
        return view<T>(tensor_diagonal, offset, axis0, axis1);
    }

    Tensor<const T> as_strided(List<size_t> shape, List<ptrdiff_t> strides, size_t offset = 0) const {
        if (!this->failed() && strides.size != shape.size) return Tensor<const T>({}, TENSOR_ERR_STRIDES);
        return view<const T>(tensor_as_strided, shape.size, shape.data, strides.data, offset);
    }

    /** The same bytes as another element type. It is read-only if this is. */
    template <class U> auto reinterpret() const {
        return view<std::conditional_t<std::is_const_v<T>, const U, U>>(tensor_reinterpret, dtype_of<U>());
    }

    /** The part of an axis before `index`, and the rest: `auto [first, rest] = x.split_at(0, 8)`. */
    std::array<Tensor, 2> split_at(int32_t axis, size_t index) const {
        tensor_t first{}, rest{};
        Status result = this->failed() ? this->status() : tensor_split_at(this->c(), axis, index, &first, &rest);
        return {{Tensor(first, result), Tensor(rest, result)}};
    }

  private:
    explicit Tensor(Unwritten) : Base(Unwritten{}) {}

    template <class Write> static Tensor made_by(Write write) {
        Tensor made{Unwritten{}};
        made.keep(write(&made.tensor_));
        return made;
    }

    template <class Make>
    TENSOR_INLINE_ static Tensor over(Make make, T *buffer, size_t count, List<size_t> shape, List<ptrdiff_t> strides, uint32_t flags) {
        Tensor made{Unwritten{}};
        if (count > SIZE_MAX / sizeof(T)) made.keep(TENSOR_ERR_OVERFLOW);
        else if (!detail::suit(strides, shape)) made.keep(TENSOR_ERR_STRIDES);
        else made.keep(make(&made.tensor_, buffer, count * sizeof(T), dtype_of<T>(), shape.size, shape.data, detail::or_null(strides), flags));
        return made;
    }

    template <class U, class Call, class... Arguments> Tensor<U> view(Call call, Arguments... arguments) const {
        return Tensor<U>::made_by([&](tensor_t *made) -> Status {
            return this->failed() ? this->status() : call(this->c(), arguments..., made);
        });
    }

    Status check(List<size_t> index) const {
        return this->failed() ? this->status() : index.size != this->rank() ? TENSOR_ERR_INDEX : TENSOR_OK;
    }

    /** A `T &` could be written, so a `Tensor<T>` that C holds to be read-only gives none. */
    bool is_open() const { return std::is_const_v<T> || (this->tensor_.desc.flags & TENSOR_READ_ONLY) == 0; }

    /** `count` elements from number `at`, if the buffer holds them. An adopted layout may lie, so it is not trusted. */
    T *span(size_t at, size_t count) const {
        size_t capacity = this->tensor_.bytes / sizeof(T);
        bool inside = at < capacity && count <= capacity - at;
        return inside && is_open() ? static_cast<T *>(this->tensor_.data) + at : nullptr;
    }

    static T &stand_in() {
        static constexpr Element blank = std::numeric_limits<Element>::quiet_NaN();
        if constexpr (std::is_const_v<T>) return blank;
        else {
            static Element discarded;
            return discarded = blank;
        }
    }
};

namespace detail {

/** `Chosen` if the caller named an element type, and otherwise the array's own. */
template <class Chosen, class Array>
using TensorOver = Tensor<std::conditional_t<std::is_void_v<Chosen>, ElementOf<Array>, Chosen>>;

template <class Array> ElementOf<Array> *first_element(Array &array) {
    static_assert(sizeof(Array) == Nested<Array>::count * sizeof(ElementOf<Array>), "the array is empty or has gaps");
    return reinterpret_cast<ElementOf<Array> *>(&array);
}

template <class Array> constexpr List<size_t> shape_of() {
    static_assert(Nested<Array>::rank <= TENSOR_MAX_RANK, "no tensor has that many axes");
    return Nested<Array>::template Shape<>::lengths;
}

} // namespace detail

/**
 * A tensor over a whole C array or `std::array`, which may be nested and must outlive it. It has the array's shape
 * unless it is given one. It is read-only if the array is const, or as `wrap<const float>(array)`.
 */
template <class T = void, class Array>
TENSOR_INLINE_ detail::TensorOver<T, Array> wrap(Array &array, List<size_t> shape = detail::shape_of<Array>()) {
    return detail::TensorOver<T, Array>::wrap(detail::first_element(array), detail::Nested<Array>::count, shape);
}
template <class T = void, class Array> void wrap(const Array &&temporary, List<size_t> shape = {}) = delete;

/** As `wrap`, but fills it with zeros. */
template <class T = void, class Array, class = detail::IfWritableArray<Array>>
TENSOR_INLINE_ detail::TensorOver<T, Array> create(Array &array, List<size_t> shape = detail::shape_of<Array>()) {
    return detail::TensorOver<T, Array>::create(detail::first_element(array), detail::Nested<Array>::count, shape);
}

} // namespace baretensor

#undef TENSOR_INLINE_

#endif
