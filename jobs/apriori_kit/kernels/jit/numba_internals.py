"""Every use of Numba's private API. `tests/kit/kernels/test_internals.py` checks each of them.

There are three: storing a compiled kernel, reaching arrays from generated code, and a compiler
pass under which arrays are indexed as in C.
"""

import pickle
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

from numba import types
from numba.core import (
    cgutils,
    compiler,
    compiler_lock,
    compiler_machinery,
    ir,
    ir_utils,
    serialize,
    untyped_passes,
)
from numba.extending import intrinsic


def target_of(dispatcher: Any) -> str:
    """Names the system, the CPU and its features, which compiled code is specific to."""
    return repr(dispatcher.targetctx.codegen().magic_tuple())


def dump_compiled(dispatcher: Any) -> bytes:
    """The machine code of a dispatcher that has compiled one signature."""
    (compiled,) = dispatcher.overloads.values()
    return bytes(serialize.dumps(compiled._reduce()))


def load_compiled(dispatcher: Any, dumped: bytes) -> None:
    """Numba's own loader first imports all that it can compile, which doubles the start-up."""
    with compiler_lock.global_compiler_lock:
        compiled = compiler.CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(dumped))
        dispatcher.add_overload(compiled)


def array_data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """The pointer to an array's first element, in generated code."""
    return context.make_array(array_type)(context, builder, array).data


def has_cpu_feature(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2]


def no_value(context: Any) -> Any:
    """What an intrinsic that returns nothing gives back."""
    return context.get_dummy_value()


def call_python(
    context: Any, builder: Any, function: Callable[..., Any], signature: Any, arguments: Any
) -> Any:
    """Compiles a Python function, and calls it from generated code."""
    return context.compile_internal(builder, function, signature, arguments)


def declare_function(builder: Any, function_type: Any, name: str) -> Any:
    return cgutils.get_or_insert_function(builder.module, function_type, name)


def new_variable(builder: Any, initial: Any) -> Any:
    return cgutils.alloca_once_value(builder, initial)


def counted_loop(builder: Any, start: Any, stop: Any, step: Any) -> AbstractContextManager[Any]:
    """Generates a loop around the code that is built inside. It gives (index, iteration)."""
    return cast(AbstractContextManager[Any], cgutils.for_range_slice(builder, start, stop, step))


def _converted(given: Any, wanted: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], given, wanted)

    return wanted(given), build


def _as_index(typing: Any, index: Any) -> Any:
    def unsigned(kind: Any) -> Any:
        return types.uint64 if isinstance(kind, types.Integer) else kind

    if isinstance(index, types.BaseTuple):
        return _converted(index, types.Tuple([*map(unsigned, index)]))
    return _converted(index, unsigned(index))


def _widened(typing: Any, value: Any) -> Any:
    is_narrow = isinstance(value, types.Integer) and value.bitwidth < 64
    return _converted(value, types.int64 if is_narrow else value)


_AS_INDEX, _WIDENED = intrinsic(_as_index), intrinsic(_widened)


class _PlainIndexing(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """A computed index never counts from the end, and a narrow integer is read as an int64.

    Without this pass, Numba tests every signed index for being negative, and makes a float of a
    variable that holds both signed and unsigned integers.
    """

    _name = "plain_indexing"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                read = statement.value if isinstance(statement, ir.Assign) else None
                if isinstance(statement, ir.SetItem):
                    statement.index = _keep(block, _call(block, _AS_INDEX, statement.index))
                elif isinstance(read, ir.Expr) and read.op in ("getitem", "static_getitem"):
                    if read.op == "getitem":
                        read.index = _keep(block, _call(block, _AS_INDEX, read.index))
                    statement.value = _call(block, _WIDENED, _keep(block, read))
                block.append(statement)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(_PlainIndexing)


def _call(block: Any, function: Any, argument: Any) -> Any:
    name = _keep(block, ir.Global(function.__name__, function, argument.loc))
    return ir.Expr.call(name, [argument], (), argument.loc)


def _keep(block: Any, value: Any) -> Any:
    variable = block.scope.make_temp(value.loc)
    block.append(ir.Assign(value, variable, value.loc))
    return variable


class Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_PlainIndexing, untyped_passes.GenericRewrites)
        passes.finalize()
        return [passes]
