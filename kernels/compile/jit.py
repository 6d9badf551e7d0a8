"""Compile kernels with numba, and let them call a generated pass.

numba's own disk cache serves stale code after a callee in another file changes, and raises where it
cannot write, so the kernels keep their code in `codecache` instead.
"""

import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils, codegen, compiler, serialize
from numba.extending import intrinsic, register_jitable

from farkle.kernels.compile import codecache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts (`_nrt`).
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _CodeCache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        self._name = name

    def _key(self, signature: Any, codegen: Any) -> object:
        return (self._name, str(signature), codegen.magic_tuple(), numba.__version__, np.__version__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own cache refreshes the context here, which takes a quarter of a second and serves only to compile.
        code = codecache.load(self._key(signature, context.codegen()))
        return None if code is None else compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        codecache.save(self._key(signature, result.codegen), serialize.dumps(result._reduce()))


class _InlinedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code of a subroutine. It runs only as a part of the kernels that call it, and is optimised with them."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM then makes no machine code for it
        super()._finalize_final_module()


class _SubroutineCompiler(compiler.Compiler):  # type: ignore[misc]
    """Left to itself, numba would finish each subroutine on its own as well, which takes a third of all compiling."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _InlinedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_INLINED = {"no_cpython_wrapper": True, "forceinline": True, "pipeline_class": _SubroutineCompiler}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _CodeCache(f"{function.__module__}.{function.__qualname__}")
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(**_INLINED, **_OPTIONS)(function))


def also_compiled(*functions: Callable[..., Any]) -> None:
    """Let kernels call these plain functions as subroutines. Python still runs them as they are."""
    for function in functions:
        register_jitable(**_INLINED, **_OPTIONS)(function)


def _call_pass(typing: Any, address: Any, numbers: Any, arrays: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        unpacked = zip(arrays, cgutils.unpack_tuple(builder, arguments[2]), strict=True)
        pointers = [context.make_array(kind)(context, builder, array).data for kind, array in unpacked]
        passed = [*cgutils.unpack_tuple(builder, arguments[1]), *pointers]
        function_type = ir.FunctionType(ir.VoidType(), [argument.type for argument in passed])
        builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), passed)

    return numba.void(numba.int64, numbers, arrays), emit


call_pass: Callable[..., None] = intrinsic(_call_pass)
"""Call generated code by its address, with a tuple of integers and one of arrays. Kernels then serve all rules."""
