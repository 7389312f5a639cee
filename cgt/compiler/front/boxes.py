"""Boxed variables: those that closures share, and the attributes of mutable objects.

A box is a container of one item, or of none while its variable has no value.
"""

from cgt.compiler import ir
from cgt.compiler.front import containers, memory
from cgt.compiler.front.state import State
from cgt.compiler.front.types import BoxedVariable, TypedValue
from cgt.compiler.ir import POINTER


def new_variable(state: State) -> TypedValue:
    variable = containers.new_header(state, BoxedVariable)
    containers.fill_header(state, variable, ir.constant(POINTER, 0), ir.word(0), ir.word(0))
    return variable


def write_variable(state: State, variable: TypedValue, value: TypedValue) -> None:
    containers.set_length(state, variable, ir.word(0))
    containers.push(state, variable, value)


def read_variable(state: State, variable: TypedValue) -> TypedValue:
    state.guard(state.code.compare("ne", memory.length_of(state, variable), 0), ir.RAISED)
    return memory.item_at(state, variable, ir.word(0))
