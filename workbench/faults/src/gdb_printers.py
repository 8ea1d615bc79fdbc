"""Prints NURL values in gdb. The layouts are those of core/buffer.nu and std/hashmap.nu."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator

import gdb  # type: ignore[import-not-found,import-untyped,unused-ignore]

WORD = 8
# A variable that is not set yet can claim any length.
MOST_BYTES = 1 << 20
MOST_SLOTS = 1 << 26

Child = tuple[str, gdb.Value]


def unescaped(name: str | None) -> str:
    """The C back end writes `[` as `$5B`, and keeps like names apart by what follows `$$`."""
    own = (name or "").split("$$")[0]
    return re.sub(r"\$([0-9A-F]{2})", lambda code: chr(int(code[1], 16)), own)


def type_argument(kind: gdb.Type, index: int) -> gdb.Type:
    """C has no templates, so there it is what a member of no size points at."""
    holders = [field.type for field in kind.fields() if field.name == f"$T{index}"]
    return holders[0].target().target() if holders else kind.template_argument(index)


def value_at(address: int, kind: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(kind.pointer()).dereference()


def word_at(address: int) -> int:
    memory = gdb.selected_inferior().read_memory(address, WORD)
    return int.from_bytes(bytes(memory), "little", signed=True)


class Handle:
    """A struct whose `ctl` points to the data's address, its length and its capacity."""

    def __init__(self, value: gdb.Value) -> None:
        self.kind = value.type.strip_typedefs()
        control = int(value["ctl"])
        words = [word_at(control + WORD * index) if control else 0 for index in range(3)]
        self.data, self.length, self.capacity = words
        if not 0 <= self.length <= abs(self.capacity):
            raise ValueError("not initialised")

    def to_string(self) -> str:
        return f"{unescaped(self.kind.name)} of length {self.length}"


class String(Handle):
    def to_string(self) -> str:
        limit = gdb.parameter("print elements") or MOST_BYTES
        shown = min(self.length, int(str(limit)))
        text = bytes(gdb.selected_inferior().read_memory(self.data, shown)) if shown else b""
        quoted = json.dumps(text.decode(errors="backslashreplace"), ensure_ascii=False)
        charset = gdb.host_charset()
        printable = quoted.encode(charset, errors="backslashreplace").decode(charset)
        return printable + "..." * (shown < self.length)


class Vec(Handle):
    def display_hint(self) -> str:
        return "array"

    def children(self) -> Iterator[Child]:
        element = type_argument(self.kind, 0)
        for index in range(self.length):
            yield f"[{index}]", value_at(self.data + index * element.sizeof, element)


class HashMap(Handle):
    def display_hint(self) -> str:
        return "map"

    def children(self) -> Iterator[Child]:
        key, value = type_argument(self.kind, 0), type_argument(self.kind, 1)
        key_size, value_size = (-(-kind.sizeof // WORD) * WORD for kind in (key, value))
        for index in range(min(self.capacity, MOST_SLOTS)):
            slot = self.data + index * (WORD + key_size + value_size)
            if word_at(slot) < 0:  # A live slot's tag has its top bit set.
                yield f"key {index}", value_at(slot + WORD, key)
                yield f"value {index}", value_at(slot + WORD + key_size, value)


class Slice:
    def __init__(self, value: gdb.Value) -> None:
        self.name = unescaped(value.type.strip_typedefs().name)
        self.data, length = members(value)
        self.length = int(length)

    def to_string(self) -> str:
        return f"{self.name} of length {self.length}"

    def display_hint(self) -> str:
        return "array"

    def children(self) -> Iterator[Child]:
        for index in range(self.length):
            yield f"[{index}]", self.data[index]


class Variant:
    """An option, a result or an enum: only the case that it holds, as a pattern spells it."""

    def __init__(self, case: str, payloads: list[gdb.Value]) -> None:
        self.case, self.payloads = case, payloads

    def to_string(self) -> str:
        shown = (payload.format_string() for payload in self.payloads)
        return f"{self.case}({', '.join(shown)})" if self.payloads else self.case


def member_names(kind: gdb.Type) -> list[str]:
    """With those of an unnamed union, and without what the C back end adds."""
    names: list[str] = []
    for field in kind.strip_typedefs().fields():
        if field.name:
            names.append(field.name)
        elif field.type.code == gdb.TYPE_CODE_UNION:
            names += member_names(field.type)
    return [name for name in names if not name.startswith("$")]


def members(value: gdb.Value) -> list[gdb.Value]:
    return [value[name] for name in member_names(value.type)]


def option_or_result(value: gdb.Value) -> Variant:
    tag, *payloads = members(value)
    return Variant("T", payloads[:1]) if tag else Variant("F", payloads[1:])


def unboxed(payload: gdb.Value) -> gdb.Value:
    """A payload of more than a word lies behind a pointer."""
    kind = payload.type.strip_typedefs()
    is_box = kind.code == gdb.TYPE_CODE_PTR and kind.target().sizeof > WORD and int(payload) != 0
    return payload.dereference() if is_box else payload


def enum(value: gdb.Value) -> Variant:
    case = unescaped(value["tag"].format_string())
    held = [value[name] for name in member_names(value.type)[1:] if unescaped(name) == case]
    return Variant(case, [unboxed(each) for variant in held for each in members(variant)])


def printer_class(kind: gdb.Type) -> Callable[[gdb.Value], object] | None:
    name, fields = unescaped(kind.name), kind.fields()
    if member_names(kind) == ["ctl"]:
        return {"String": String, "Vec": Vec, "HashMap": HashMap}.get(name.split("[")[0])
    if name.startswith(("?", "!")):
        return option_or_result
    if name.startswith(("[", "Slice[")):
        return Slice
    return enum if fields and unescaped(fields[0].type.name) == f"{name}.tag" else None


def find_printer(value: gdb.Value) -> object:
    kind = value.type.strip_typedefs()
    make = printer_class(kind) if kind.code == gdb.TYPE_CODE_STRUCT else None
    try:
        return make(value) if make else None
    except (gdb.error, ValueError):
        return None  # gdb then shows the raw fields.


gdb.pretty_printers.append(find_printer)
