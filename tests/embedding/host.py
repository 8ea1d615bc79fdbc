"""Calls shapes.nu through ctypes, in each of the copies that the arguments name."""

import ctypes
import sys
from ctypes import c_bool, c_char_p, c_double, c_int32, c_int64, c_void_p


class Point(ctypes.Structure):
    _fields_ = (("x", c_int32), ("y", c_int32), ("weight", c_double))


class MadeTally(ctypes.Structure):
    _fields_ = (("tag", c_bool), ("value", c_void_p), ("error", c_void_p))


def check(path: str) -> None:
    shapes = ctypes.CDLL(path)
    shapes.shapes_last_panic.restype = c_char_p
    shapes.shapes_free_text.argtypes = (c_void_p,)
    shapes.quotient.argtypes, shapes.quotient.restype = (c_int64, c_int64), c_int64
    shapes.moved.argtypes, shapes.moved.restype = (Point, c_int32), Point
    shapes.greeting.restype = c_void_p
    shapes.tally_new.restype = MadeTally
    shapes.tally_add.argtypes = (c_void_p, c_int64)
    shapes.tally_finish.argtypes = (c_void_p,)

    assert shapes.next_id() == 101
    assert not hasattr(shapes, "hidden") and not hasattr(shapes, "nurl_println")
    assert (shapes.quotient(1, 0), shapes.shapes_last_panic()) == (0, b"division by zero")
    assert (shapes.quotient(-(1 << 40), 2), shapes.shapes_last_panic()) == (-(1 << 39), None)

    point = shapes.moved(Point(1, 2, 0.75), 3)
    assert (point.x, point.y, point.weight) == (4, 5, 1.5)

    text = shapes.greeting("Åsa".encode())
    assert ctypes.string_at(text).decode() == "hello, Åsa"
    shapes.shapes_free_text(text)

    tally = shapes.tally_new(b"votes").value
    shapes.tally_add(tally, 7)
    assert shapes.tally_finish(tally) == 1


for library in sys.argv[1:]:
    check(library)
print("all held")
