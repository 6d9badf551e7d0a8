"""Compile the looped pass to WebAssembly, for the companion page.

LLVM's object file runs as it is, with no linker. It imports its memory, `malloc` and `free`, and has the words of
`Program` at address 0. companion/static/solver/worker/compiled-pass.js calls it.
"""

import llvmlite.binding as llvm

from farkle.kernels.compile.looped import LOOPED_BYTES, looped_source
from farkle.kernels.compile.passes import PASS_NAME, PassSpec
from farkle.kernels.game import Steps, TurnGraph

_TRIPLE = "wasm32-unknown-unknown"


def web_pass(seats: int, itemsize: int, has_limit: bool, bank_by_state: bool) -> bytes:
    """Compile the pass that gives the whole chances of so many seats. It serves any graph, with or without layers."""
    any_graph = TurnGraph((), (), (), lift=Steps(1), after_lift=1, loaded=None, has_limit=has_limit)
    lanes = LOOPED_BYTES // itemsize
    spec = PassSpec(
        any_graph, seats, itemsize, lanes, full=False, shortcuts=True, bank_by_state=bank_by_state, keeps_rolled=True
    )
    # llvmlite's builder refuses attributes that it does not know, so this one is put into the text.
    source = looped_source(spec).replace("nounwind", f'nounwind "wasm-export-name"="{PASS_NAME}"', 1)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(_TRIPLE).create_target_machine(features="+simd128", opt=2, codemodel="default")
    module = llvm.parse_assembly(source, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    return bytes(machine.emit_object(module))
