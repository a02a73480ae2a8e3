"""NumPy and PyTorch consume and produce DLPack tensors, in Rust and C. Usage: live.py BRIDGE_LIBRARY"""

import ctypes
import gc
import sys
import unittest
import weakref
from ctypes import byref, c_char_p, c_float, c_size_t, c_ssize_t, c_void_p, py_object, pythonapi
from typing import Any

import numpy as np
import torch

library = ctypes.PyDLL(sys.argv.pop(1))
library.rust_copy.restype = c_void_p
pythonapi.PyCapsule_New.restype = py_object
pythonapi.PyCapsule_GetPointer.restype = c_void_p

# A capsule keeps the pointer to its name.
FRESH, USED = c_char_p(b"dltensor_versioned"), c_char_p(b"used_dltensor_versioned")
Release = ctypes.CFUNCTYPE(None, c_void_p)
CTensor = c_size_t * 32
TENSOR_F32 = 12
TENSOR_ERR_RANK, TENSOR_ERR_UNKNOWN_DTYPE, TENSOR_ERR_READ_ONLY = 4, 6, 9
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()  # noqa: SIM905


def take(producer: object) -> c_void_p:
    """Asks for a DLManagedTensorVersioned, and takes it out of its capsule."""
    capsule = py_object(producer.__dlpack__(max_version=(1, 0), copy=False))  # type: ignore[attr-defined]
    managed = c_void_p(pythonapi.PyCapsule_GetPointer(capsule, FRESH))
    pythonapi.PyCapsule_SetName(capsule, USED)
    return managed


class Offer:
    """Hands a DLManagedTensorVersioned to `from_dlpack`."""

    def __init__(self, managed: int | None) -> None:
        assert managed, "the library refused the tensor"
        self.managed = c_void_p(managed)

    def __dlpack__(self, **_: object) -> object:
        return pythonapi.PyCapsule_New(self.managed, FRESH, None)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)


def numpy_views(dtype: str) -> list[np.ndarray]:
    block = (np.arange(24).reshape(2, 3, 4) % 7).astype(dtype)
    broadcast = np.broadcast_to(block[0, 0], (3, 4))
    return [block, block.T, block[::-1, 1:, ::-2], block[1, 2, 3, ...], block[:, :0], broadcast]


def torch_views(dtype: str) -> list[Any]:
    block = (torch.arange(24).reshape(2, 3, 4) % 7).to(getattr(torch, dtype))
    return [block, block.permute(2, 0, 1), block[:, 1:, ::2], block[1, 2, 3], block[:, :0], block[0, 0].expand(3, 4)]


class Rust(unittest.TestCase):
    def test_numpy_arrays_go_in_and_come_back(self) -> None:
        for sent in (view for dtype in DTYPES for view in numpy_views(dtype)):
            received = np.from_dlpack(Offer(library.rust_copy(take(sent))))  # type: ignore[arg-type]
            np.testing.assert_array_equal(received, sent, strict=True)

    def test_torch_tensors_go_in_and_come_back(self) -> None:
        for sent in (view for dtype in [*DTYPES, "bfloat16"] for view in torch_views(dtype)):
            received = torch.from_dlpack(Offer(library.rust_copy(take(sent))))
            self.assertEqual((received.dtype, received.shape), (sent.dtype, sent.shape))
            self.assertEqual(received.tolist(), sent.tolist())

    def test_writes_land_in_the_producers_memory(self) -> None:
        for block in (np.zeros((2, 3), np.float32), torch.zeros(2, 3)):
            self.assertEqual(library.rust_fill(take(block[:, 1]), c_float(5)), 0)
            self.assertEqual(block.tolist(), [[0, 5, 0], [0, 5, 0]])

    def test_a_read_only_array_is_not_written_and_is_released(self) -> None:
        array = np.zeros(3, np.float32)
        array.flags.writeable = False
        references = sys.getrefcount(array)
        self.assertEqual(library.rust_fill(take(array), c_float(5)), TENSOR_ERR_READ_ONLY)
        self.assertEqual((array.tolist(), sys.getrefcount(array)), ([0, 0, 0], references))


class C(unittest.TestCase):
    def setUp(self) -> None:
        self.buffer = (c_float * 6)(0, 1, 2, 3, 4, 5)
        self.released: list[int] = []
        self.release = Release(self.released.append)

    def wrapped(self, wrap: str, strides: tuple[int, int]) -> ctypes.Array[c_size_t]:
        tensor, layout = CTensor(), ((c_size_t * 2)(3, 2), (c_ssize_t * 2)(*strides))
        status = getattr(library, wrap)(tensor, self.buffer, c_size_t(24), TENSOR_F32, c_size_t(2), *layout, 0)
        self.assertEqual(status, 0)
        return tensor

    def offer(self, tensor: ctypes.Array[c_size_t]) -> Any:  # noqa: ANN401
        managed = c_void_p()
        self.assertEqual(library.tensor_to_dlpack(tensor, self.release, c_void_p(77), byref(managed)), 0)
        return Offer(managed.value)

    def test_both_share_a_c_buffer_and_release_it_once(self) -> None:
        for consumer in (np, torch):
            self.setUp()
            shared = consumer.from_dlpack(self.offer(self.wrapped("tensor_wrap", (1, 3))))
            shared[2, 0] = 20
            self.buffer[3] = 30
            self.assertEqual((shared.tolist(), self.buffer[2]), ([[0, 30], [1, 4], [20, 5]], 20))
            self.assertEqual(self.released, [])
            del shared
            gc.collect()
            self.assertEqual(self.released, [77])

    def test_numpy_keeps_negative_strides_and_the_read_only_flag(self) -> None:
        shared = np.from_dlpack(self.offer(self.wrapped("tensor_wrap_const", (-2, 1))))
        self.assertEqual((shared.tolist(), shared.flags.writeable), ([[4, 5], [2, 3], [0, 1]], False))

    def test_an_op_reads_numpy_and_writes_torch_in_place(self) -> None:
        a, out = np.arange(6, dtype=np.float32).reshape(2, 3)[::-1], torch.zeros(2, 2)
        expected, is_live = (a @ a.T).tolist(), weakref.ref(a)
        loans, views = [take(a), take(a.T), take(out)], [CTensor(), CTensor(), CTensor()]
        del a
        self.assertEqual([library.tensor_from_dlpack(*pair) for pair in zip(loans, views, strict=True)], [0] * 3)
        self.assertEqual((library.tensor_matmul(*views), out.tolist()), (0, expected))
        self.assertIsNotNone(is_live())
        self.assertEqual([library.tensor_dlpack_release(loan) for loan in loans], [0] * 3)
        self.assertIsNone(is_live())

    def test_what_no_tensor_can_view_is_refused(self) -> None:
        for producer, status in [
            (np.zeros(2, np.complex64), TENSOR_ERR_UNKNOWN_DTYPE),
            (torch.zeros(2, dtype=torch.float8_e5m2), TENSOR_ERR_UNKNOWN_DTYPE),
            (torch.zeros([1] * 7), TENSOR_ERR_RANK),
        ]:
            managed = take(producer)
            self.assertEqual(library.tensor_from_dlpack(managed, CTensor()), status)
            self.assertEqual(library.tensor_dlpack_release(managed), 0)


if __name__ == "__main__":
    unittest.main()
