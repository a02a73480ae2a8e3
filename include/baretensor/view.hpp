// What tensors of every element type share.
#ifndef TENSOR_BARETENSOR_VIEW_HPP
#define TENSOR_BARETENSOR_VIEW_HPP

#include "types.hpp"

namespace baretensor::detail {

/** Asks for a tensor that is about to be written, by C or by `keep`. */
struct Unwritten {};

/**
 * Exactly a `tensor_t`, so that an array of tensors is one of C's. A failed one has no data, no axes and no dtype, which
 * every C call refuses, and keeps its status in place of its offset.
 */
class View {
  public:
    static Status status_of(const tensor_t &tensor) {
        return tensor.desc.dtype != 0 ? TENSOR_OK : static_cast<tensor_status_t>(tensor.desc.offset);
    }

    Status status() const { return status_of(tensor_); }
    const tensor_t *c() const { return &tensor_; }
    size_t rank() const { return tensor_.desc.rank; }
    /** The length of an axis; 0 if there is no such axis. */
    size_t shape(size_t axis) const { return has(axis) ? tensor_.desc.shape[axis] : 0; }
    /** Elements from one index of an axis to the next; 0 if there is no such axis. */
    ptrdiff_t stride(size_t axis) const { return has(axis) ? tensor_.desc.strides[axis] : 0; }

    /** The number of elements; 0 in a failed tensor. */
    size_t size() const {
        size_t count = failed() ? 0 : 1;
        for (size_t axis = 0; axis < rank(); axis++) count *= shape(axis);
        return count;
    }

    /** The values as nested lists, in `buffer`; or, if that fails, the reason. */
    template <size_t Bytes> const char *format(char (&buffer)[Bytes]) const {
        Status result = failed() ? status() : tensor_format(c(), buffer, Bytes, nullptr);
        return result.ok() ? buffer : result.message();
    }

  protected:
    constexpr View() : tensor_{nullptr, 0, nullptr, {0, 0, 0, 0, TENSOR_ERR_UNINITIALIZED, {}, {}}} {}
    explicit View(Unwritten) {}

    bool failed() const { return tensor_.desc.dtype == 0; }
    bool has(size_t axis) const { return axis < rank() && axis < TENSOR_MAX_RANK; }

    /** Takes the status of the call that was to write the tensor. */
    void keep(Status result) {
        if (result.ok()) return;
        tensor_ = {};
        tensor_.desc.offset = static_cast<size_t>(result.code());
    }

    /** Whether the elements are consecutive, in row-major order. */
    bool is_contiguous() const {
        size_t step = 1;
        for (size_t axis = rank(); axis-- > 0; step *= shape(axis))
            if (shape(axis) != 1 && static_cast<size_t>(stride(axis)) != step) return false;
        return true;
    }

    tensor_t tensor_;
};

} // namespace baretensor::detail

#endif
