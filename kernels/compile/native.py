"""Turn a generated pass into machine code that Python and numba can both call."""

import ctypes
import threading
from collections.abc import Callable
from functools import cache

import llvmlite.binding as llvm

from farkle.kernels.compile import codecache
from farkle.kernels.compile.codegen import unrolled_source
from farkle.kernels.compile.forward import forward_source
from farkle.kernels.compile.looped import LOOPED_BYTES, PROGRAM_NAME, as_words, looped_key, looped_source, program_of
from farkle.kernels.compile.passes import PASS_NAME, PassSpec

_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3, *[ctypes.c_void_p] * 7)
_compiling = threading.Lock()


@cache
def native_lanes(itemsize: int, is_small: bool) -> int:
    """How many turns a pass runs at once: for a small graph, as many as fit one of this CPU's vector registers."""
    if not is_small:
        return LOOPED_BYTES // itemsize
    # Two registers to a pass are 14 to 20% slower.
    return (32 if llvm.get_host_cpu_features().get("avx") else 16) // itemsize


def _source(spec: PassSpec) -> str:
    if not spec.is_unrolled:
        return looped_source(spec)
    return forward_source(spec) if spec.weighs_seats else unrolled_source(spec)


class NativePass:
    def __init__(self, spec: PassSpec) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple, cpu = llvm.get_process_triple(), llvm.get_host_cpu_name()
        features = llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, opt=2, jit=True)
        key = (spec if spec.is_unrolled else looped_key(spec), triple, cpu, features)
        code = codecache.load(key)
        if code is None:
            module = llvm.parse_assembly(_source(spec), llvm.create_context())
            module.triple, module.data_layout = machine.triple, str(machine.target_data)
            code = machine.emit_object(module)
            codecache.save(key, code)
        # The engine owns the executable memory, so it has to live as long as the address is in use.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self.address_of(PASS_NAME)
        self.call = _SIGNATURE(self.address)
        if not spec.is_unrolled:
            self.program = program_of(spec, _call_of)
            words = as_words(self.program)
            ctypes.memmove(self._engine.get_global_value_address(PROGRAM_NAME), words.ctypes.data, words.nbytes)

    def address_of(self, function: str) -> int:
        return int(self._engine.get_function_address(function))


_compile = cache(NativePass)


def _call_of(spec: PassSpec) -> Callable[..., None]:
    return _compile(spec).call


def native_pass(spec: PassSpec) -> NativePass:
    """Compile a pass, or reuse it. Threads that ask together share one compilation."""
    with _compiling:
        return _compile(spec)
