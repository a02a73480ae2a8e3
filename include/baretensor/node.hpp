// The nodes of a graph, and the operators that record on them.
#ifndef TENSOR_BARETENSOR_NODE_HPP
#define TENSOR_BARETENSOR_NODE_HPP

#include "types.hpp"

namespace baretensor {

/** Names a node of one graph; `Node{}` is an operand that is left out. One from a C call is `Node{handle, graph.c()}`. */
struct Node {
    tensor_node_t handle = TENSOR_NO_NODE;
    /** Where an operator records. */
    tensor_graph_t *graph = nullptr;
};

namespace detail {

/** An operand's handle. A number is recorded as a scalar. */
inline tensor_node_t operand(tensor_graph_t *, Node node) { return node.handle; }
template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>> tensor_node_t operand(tensor_graph_t *graph, T value) {
    return tensor_graph_scalar(graph, static_cast<float>(value));
}

template <class T> constexpr bool is_node = std::is_same_v<T, Node>;
template <class Left, class Right>
using IfOperands = std::enable_if_t<(is_node<Left> && (is_node<Right> || std::is_arithmetic_v<Right>)) ||
                                    (is_node<Right> && std::is_arithmetic_v<Left>), Node>;

/** What an operator gives with no graph to record in. Every graph refuses it; `Node{}` could pass for a bias left out. */
inline constexpr Node stray{UINT64_MAX, nullptr};

template <class Call, class Left, class Right> Node combine(Call call, Left a, Right b) {
    tensor_graph_t *graph = nullptr;
    if constexpr (is_node<Left>) graph = a.graph;
    if constexpr (is_node<Right>) graph = graph ? graph : b.graph;
    return graph ? Node{call(graph, operand(graph, a), operand(graph, b)), graph} : stray;
}

template <tensor_comparison_t comparison> tensor_node_t compare(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b) {
    return tensor_graph_compare(graph, a, comparison, b);
}

} // namespace detail

inline Node operator-(Node x) { return x.graph ? Node{tensor_graph_neg(x.graph, x.handle), x.graph} : detail::stray; }

// Either side may be a number. `*` is element by element.
#define TENSOR_OPERATOR_(symbol, call)                                                                    \
    template <class Left, class Right> detail::IfOperands<Left, Right> operator symbol(Left a, Right b) { \
        return detail::combine(call, a, b);                                                               \
    }
TENSOR_OPERATOR_(+, tensor_graph_add)
TENSOR_OPERATOR_(-, tensor_graph_sub)
TENSOR_OPERATOR_(*, tensor_graph_mul)
TENSOR_OPERATOR_(/, tensor_graph_div)
TENSOR_OPERATOR_(<, detail::compare<TENSOR_LESS>)
TENSOR_OPERATOR_(<=, detail::compare<TENSOR_LESS_EQUAL>)
TENSOR_OPERATOR_(>, detail::compare<TENSOR_GREATER>)
TENSOR_OPERATOR_(>=, detail::compare<TENSOR_GREATER_EQUAL>)
#undef TENSOR_OPERATOR_

// These record a new node, and make `a` name it.
template <class Right> detail::IfOperands<Node, Right> &operator+=(Node &a, Right b) { return a = a + b; }
template <class Right> detail::IfOperands<Node, Right> &operator-=(Node &a, Right b) { return a = a - b; }
template <class Right> detail::IfOperands<Node, Right> &operator*=(Node &a, Right b) { return a = a * b; }
template <class Right> detail::IfOperands<Node, Right> &operator/=(Node &a, Right b) { return a = a / b; }

} // namespace baretensor

#endif
