"""Reads a kernel's spec, the text that `repr(kernel)` gives. It is parsed, and never run."""

import ast
import difflib
import inspect
import warnings
from typing import Any

import ratkern
from ratkern._base.errors import RatkernError
from ratkern.kernels.base import Kernel

MAX_NESTING = 100
_MAX_CHARACTERS = 20_000_000
_CONSTANTS = {"true": True, "false": False, "none": None}


def parse_kernel(spec: str) -> Kernel:
    """
    >>> parse_kernel("2 * ngram(3, alphabet=dna) + Subsequence")
    2 * NGram(n=3, alphabet='dna') + Subsequence()
    """
    try:
        if len(spec) > _MAX_CHARACTERS:
            raise RatkernError(f"it is longer than {_MAX_CHARACTERS:,} characters")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(spec.strip(), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it cannot be parsed")
            raise RatkernError(f"{cause}; a spec looks like 'NGram(n=3)'") from None
        return _kernel(tree.body, 0)
    except RatkernError as error:
        raise RatkernError(f"kernel spec {spec[:80]!r}: {error}") from None


def _kernel(node: ast.expr, depth: int) -> Kernel:
    value = _call(node, [], [], depth) if isinstance(node, ast.Name) else _value(node, depth)
    if not isinstance(value, Kernel):
        raise RatkernError(f"{value!r:.40} is not a kernel")
    return value


def _value(node: ast.expr | None, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise RatkernError(f"it is nested more than {MAX_NESTING} deep")
    depth += 1
    match node:
        case ast.Constant(value=str() | int() | float() | None):
            return node.value
        case ast.UnaryOp(ast.USub(), ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(word):
            # A shell often eats the quotes in alphabet="dna".
            return _CONSTANTS.get(word.lower(), word)
        case ast.List(elements):
            return [_value(element, depth) for element in elements]
        case ast.Tuple(elements):
            return tuple(_value(element, depth) for element in elements)
        case ast.Dict(keys, values) if all(isinstance(k, ast.Constant | ast.Tuple) for k in keys):
            pairs = [
                (_value(k, depth), _value(v, depth)) for k, v in zip(keys, values, strict=True)
            ]
            return _build(dict, [pairs], {})
        case ast.BinOp(left, ast.Add(), right):
            return _kernel(left, depth) + _kernel(right, depth)
        case ast.BinOp(ast.Constant() | ast.UnaryOp() as factor, ast.Mult(), kernel) | ast.BinOp(
            kernel, ast.Mult(), ast.Constant() | ast.UnaryOp() as factor
        ) if isinstance(scale := _value(factor, depth), int | float):
            return _kernel(kernel, depth) * scale
        case ast.BinOp(left, ast.Mult(), right):
            return _kernel(left, depth) * _kernel(right, depth)
        case ast.Call(ast.Name() as name, arguments, keywords):
            return _call(name, arguments, keywords, depth)
    raise RatkernError("only kernels, their parameters, + and * may appear in it")


def _call(
    name: ast.Name, arguments: list[ast.expr], keywords: list[ast.keyword], depth: int
) -> Any:
    named = {keyword.arg or "**": _value(keyword.value, depth) for keyword in keywords}
    if len(named) < len(keywords):
        raise RatkernError(f"{name.id} is given a parameter twice")
    return _build(_class_named(name.id), [_value(each, depth) for each in arguments], named)


def _class_named(word: str) -> type:
    names = {name.lower(): name for name in dir(ratkern) if name[0].isupper()}
    found = getattr(ratkern, names[word.lower()]) if word.lower() in names else None
    allowed = Kernel, ratkern.Transducer, ratkern.Automaton
    if isinstance(found, type) and issubclass(found, allowed) and found is not Kernel:
        return found
    close = [] if found else difflib.get_close_matches(word.lower(), names, 1)
    hint = f"did you mean {names[close[0]]}?" if close else "try NGram(n=3)"
    raise RatkernError(f"there is no kernel called {word}; {hint}")


def _build(kind: type, arguments: list[Any], named: dict[str, Any]) -> Any:
    try:
        return kind(*arguments, **named)
    except (TypeError, OverflowError) as error:
        known = (
            "" if kind is dict else f"; it takes {', '.join(inspect.signature(kind).parameters)}"
        )
        raise RatkernError(f"{str(error).replace('.__init__()', '')}{known}") from None
