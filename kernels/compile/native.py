"""Turn a generated pass into machine code that Python and numba can both call."""

import ctypes
import threading
from functools import cache

import llvmlite.binding as llvm

from farkle.kernels.compile import codecache
from farkle.kernels.compile.codegen import PASS_NAME, PassSpec, pass_source

_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, *[ctypes.c_void_p] * 5)
_compiling = threading.Lock()


@cache
def native_lanes(itemsize: int) -> int:
    """How many floats of this size fit one of this CPU's vector registers."""
    return (32 if llvm.get_host_cpu_features().get("avx") else 16) // itemsize


class NativePass:
    def __init__(self, spec: PassSpec) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple, cpu = llvm.get_process_triple(), llvm.get_host_cpu_name()
        features = llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, opt=2, jit=True)
        key = (spec, triple, cpu, features)
        code = codecache.load(key)
        if code is None:
            module = llvm.parse_assembly(pass_source(spec), llvm.create_context())
            module.triple, module.data_layout = machine.triple, str(machine.target_data)
            code = machine.emit_object(module)
            codecache.save(key, code)
        # The engine owns the executable memory, so it has to live as long as the address is in use.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(PASS_NAME)
        self.call = _SIGNATURE(self.address)


_compile = cache(NativePass)


def native_pass(spec: PassSpec) -> NativePass:
    """Compile a pass, or reuse it. Threads that ask together share one compilation."""
    with _compiling:
        return _compile(spec)
