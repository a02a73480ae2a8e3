// Statuses, element types, and lists as arguments.
#ifndef TENSOR_BARETENSOR_TYPES_HPP
#define TENSOR_BARETENSOR_TYPES_HPP

#include "../baretensor.h"
#include <array>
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
    template <size_t Count> constexpr List(const T (&items)[Count]) : List(items, Count) {}
    template <size_t Count> constexpr List(const std::array<T, Count> &items) : List(items.data(), Count) {}
    constexpr explicit List(const T *items, size_t count) : data(items), size(count) {}
    const T *data = nullptr;
    size_t size = 0;
};

namespace detail {

/** The element type and the shape of a C array or a `std::array`, nested to any depth. */
template <class T> struct Nested {
    using Element = T;
    static constexpr size_t rank = 0, count = 1;
    template <size_t... Outer> struct Shape { static constexpr size_t lengths[] = {Outer...}; };
};
template <class T, size_t Count> struct NestedLevel {
    using Element = typename Nested<T>::Element;
    static constexpr size_t rank = Nested<T>::rank + 1, count = Nested<T>::count * Count;
    template <size_t... Outer> using Shape = typename Nested<T>::template Shape<Outer..., Count>;
};
template <class T, size_t Count> struct Nested<T[Count]> : NestedLevel<T, Count> {};
template <class T, size_t Count> struct Nested<std::array<T, Count>> : NestedLevel<T, Count> {};
template <class T, size_t Count> struct Nested<const std::array<T, Count>> : NestedLevel<const T, Count> {};

/** An array's element type, and no type for anything else, such as a pointer. */
template <class Array> using ElementOf = std::enable_if_t<Nested<Array>::rank != 0, typename Nested<Array>::Element>;
template <class Array> using IfWritableArray = std::enable_if_t<!std::is_const_v<ElementOf<Array>>>;

/** The `_f32` twin where T is float, so that no other dtype's kernel is linked. */
template <class T, auto any, auto f32> constexpr auto twin() {
    if constexpr (std::is_same_v<std::remove_const_t<T>, float>) return f32;
    else return any;
}

/** C takes a stride for each axis, or null for none. */
constexpr bool suit(List<ptrdiff_t> strides, List<size_t> shape) { return strides.size == 0 || strides.size == shape.size; }
constexpr const ptrdiff_t *or_null(List<ptrdiff_t> strides) { return strides.size != 0 ? strides.data : nullptr; }

} // namespace detail
} // namespace baretensor

#endif
