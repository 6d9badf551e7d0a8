"""Extend the pass of the mover's own chance, so that it can also say where its choices lead.

    void turn_pass(..., enough, flow, ends, won)

    enough  [lane]: if no lane's chance at the start of the turn is above this, the pass only goes backward
    flow    scratch, all 0 between calls. [total, state, lane]: the chance of standing there; state 0 is "banked"
    ends    out, [total, lane]: the chance of stopping at each total below top + the largest gain
    won     out, [lane]: the chance of winning on the spot

To go forward it takes the backward pass's loops in reverse, and sends the chance of each roll to the option that
`value` makes best. It is for small graphs with one layer.
"""

from functools import partial, reduce

from llvmlite import ir

from farkle.kernels.compile.codegen import BANKED, Banked, Program, Unrolled
from farkle.kernels.compile.passes import PassSpec, Vectors, index, repeat
from farkle.kernels.compile.weigh import write_weigh
from farkle.kernels.game import WON, Choice, Option, extensions


class _Forward(Unrolled):
    def write_both_ways(self) -> ir.Module:
        code = self.code
        enough, self.flow, self.ends, self.won_at_once = code.function.args[10:]
        left_undone = self.write_loops()
        self.point_at(index(0))
        (own,) = self.option((0, self.graph.size), 1)
        with code.if_then(self.in_any_lane(code.fcmp_ordered(">", own, self.load(enough, 0)))):
            self.store(self.flow, self.graph.size, [self.everywhere(1.0)])
            self.store(self.won_at_once, 0, [self.zero])
            first_totals = [code.add(total, index(1)) for total in reversed(left_undone)]
            bounds = [*first_totals, self.top]
            for loop, banked in enumerate(reversed(self.loops)):
                repeat(code, bounds[loop], bounds[loop + 1], partial(self._pass_on, banked))
            stop = code.add(self.top, index(self.graph.largest_gain))
            (comes_through,) = repeat(code, self.top, stop, self._stop_at_top, self.zero)
            last = code.gep(self.ends, [code.sub(stop, index(1))])
            self.store(last, 0, [code.fadd(self.load(last, 0), comes_through)])
        code.ret_void()
        write_weigh(self, self.spec.weighs_seats)
        return self.module

    def _stop_at_top(self, total: ir.Value, comes_through: ir.Value) -> Vectors:
        """Empty a total from `top` on. Adds up the flow that `_at_top` takes to the last bank."""
        code, size = self.code, self.graph.size
        row = code.gep(self.flow, [code.mul(total, index(size + 1))])
        for state, risk in enumerate(self.risks, 1):
            if risk:
                safe = self.everywhere(1 - risk)
                comes_through = code.call(self.multiply_add, [self.load(row, state), safe, comes_through])
                self.store(row, state, [self.zero])
        self._pass_on(tuple(self.graph.every), total)
        return [comes_through]

    def _pass_on(self, banked: Banked, total: ir.Value) -> None:
        """Empty one total's flow into higher totals and into `ends`. The `banked` states are not rolled."""
        code, size = self.code, self.graph.size
        self.point_at(total)
        row = code.gep(self.flow, [code.mul(total, index(size + 1))])
        for state in self.rolled_in(banked):
            standing = self.load(row, state)
            rolling = self._rolling(total, state, standing)
            with code.if_then(self.in_any_lane(code.fcmp_ordered(">", rolling, self.zero))):
                self.store(row, state, [code.fsub(standing, rolling)])
                self.with_program(state, banked, partial(self._roll_on, row, rolling))
        stopped = reduce(code.fadd, (self.load(row, state) for state in range(size + 1)))
        self.store(code.gep(self.ends, [total]), 0, [stopped])
        self.store(row, 0, [self.zero] * (size + 1))

    def _roll_on(self, row: ir.Value, rolling: ir.Value, program: Program) -> None:
        """Add the chance of rolling one state to the places that its best options lead to."""
        for (gain, onward), share in self._shares(program).items():
            place = (self.won_at_once, 0) if onward == WON else (row, gain * (self.graph.size + 1) + onward)
            self.store(*place, [self.code.call(self.multiply_add, [rolling, share, self.load(*place)])])

    def _rolling(self, total: ir.Value, state: int, standing: ir.Value) -> ir.Value:
        """Keep the chance of standing in a state in those lanes where the backward pass chose to roll it."""
        if self.graph.may_bank(state):
            (banked,), (best,) = self.option((0, BANKED), 1), self.option((0, state), 1)
            (standing,) = self.where(self.code.fcmp_ordered(">", best, banked), [standing], [self.zero])
        if self.graph.has_limit:
            (standing,) = self.where(self.against_limit(total, "<"), [standing], [self.zero])
        return standing

    def _shares(self, program: Program) -> dict[Option, ir.Value]:
        """Write, for each option, the share of a state's rolls in which it is the best."""
        code, tree = self.code, extensions([choice for choice in program if choice])
        shares: dict[Option, ir.Value] = {}

        def credit(option: Option, share: ir.Value) -> None:
            shares[option] = code.fadd(shares[option], share) if option in shares else share

        def visit(choice: Choice, parent: Choice, best: ir.Value | None) -> ir.Value:
            """Share out a choice and all that extend it. Returns the share that is left to the parent's options."""
            contests = []
            for option in (option for option in choice[::-1] if option not in parent):
                (worth,) = self.option(option, 1)
                wins = None if best is None else code.fcmp_ordered(">", worth, best, flags=("nnan", "nsz"))
                best = worth if best is None else self.where(wins, [worth], [best])[0]
                contests.append((option, wins))
            share = self.chance(program[choice])
            for child in tree[choice]:
                share = code.fadd(share, visit(child, choice, best))
            for option, wins in reversed(contests):
                taken = share if wins is None else self.where(wins, [share], [self.zero])[0]
                credit(option, taken)
                share = code.fsub(share, taken)
            return share

        for choice in tree[()]:
            visit(choice, (), None)
        return shares


def forward_source(spec: PassSpec) -> str:
    return str(_Forward(spec).write_both_ways())
