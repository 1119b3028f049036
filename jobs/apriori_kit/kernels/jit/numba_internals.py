"""Holds every use of Numba's private API. `tests/kit/kernels/test_internals.py` checks each.

We use it to set undocumented compiler options, to store and load a compiled kernel, to generate
code for `instructions.py`, and to add a compiler pass under which arrays are indexed as in C.
"""

import pickle
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

from numba import njit, types
from numba.core import (
    cgutils,
    compiler,
    compiler_lock,
    compiler_machinery,
    config,
    ir,
    ir_utils,
    serialize,
    untyped_passes,
)
from numba.extending import intrinsic


def kernel_dispatcher(function: Callable[..., Any]) -> Any:
    """Wraps a function that Python calls, and that releases the GIL. Nothing is compiled yet."""
    return _dispatcher(function, nogil=True)


def helper_dispatcher(function: Callable[..., Any], *, inline: bool) -> Any:
    """Wraps a function that only compiled code calls, so it needs no entry point for Python."""
    # Left unset, `forceinline` is inherited from the caller. False would change the machine code.
    options = {"forceinline": True} if inline else {}
    return _dispatcher(function, no_cpython_wrapper=True, **options)


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    """`_nrt=False` turns off Numba's memory management, and with it all reference counting."""
    return njit(
        function,
        _nrt=False,
        error_model="numpy",
        no_cfunc_wrapper=True,
        pipeline_class=_Pipeline,
        **options,
    )


def compile_signature(dispatcher: Any, argument_types: tuple[Any, ...]) -> None:
    """Compiles one signature. A call with any other types then raises a TypeError."""
    dispatcher.compile(argument_types)
    dispatcher.disable_compile()


def named_tuple_type(named_tuple: type, field_types: list[Any]) -> Any:
    """Returns the type that Numba gives to the instances of a NamedTuple class."""
    return types.BaseTuple.from_types(field_types, named_tuple)


def checks_bounds() -> bool:
    """Whether NUMBA_BOUNDSCHECK makes kernels check their array indices."""
    return bool(config.BOUNDSCHECK)


def target_of(dispatcher: Any) -> str:
    """Names the system, the CPU and the CPU's features that a dispatcher compiles for."""
    return repr(dispatcher.targetctx.codegen().magic_tuple())


def dump_compiled(dispatcher: Any) -> bytes:
    """Returns the machine code of a dispatcher that has compiled one signature."""
    (compiled,) = dispatcher.overloads.values()
    return bytes(serialize.dumps(compiled._reduce()))


def load_compiled(dispatcher: Any, dumped: bytes) -> None:
    """Gives a dispatcher the code from `dump_compiled` as its only signature.

    Numba's own loader first imports all that it can compile, which would double our start-up time.
    """
    with compiler_lock.global_compiler_lock:
        compiled = compiler.CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(dumped))
        dispatcher.add_overload(compiled)
    dispatcher.disable_compile()


def array_data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """Generates the pointer to an array's first element."""
    return context.make_array(array_type)(context, builder, array).data


def has_cpu_feature(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2]


def no_value(context: Any) -> Any:
    """Generates the result of an intrinsic that returns nothing."""
    return context.get_dummy_value()


def call_python(
    context: Any, builder: Any, function: Callable[..., Any], signature: Any, arguments: Any
) -> Any:
    """Compiles a Python function, and generates a call of it."""
    return context.compile_internal(builder, function, signature, arguments)


def declare_function(builder: Any, function_type: Any, name: str) -> Any:
    return cgutils.get_or_insert_function(builder.module, function_type, name)


def new_variable(builder: Any, initial: Any) -> Any:
    return cgutils.alloca_once_value(builder, initial)


def counted_loop(builder: Any, start: Any, stop: Any, step: Any) -> AbstractContextManager[Any]:
    """Generates a loop around the code built in the block, which gets (index, iteration)."""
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
    """Makes every computed index unsigned, and widens narrow integers to int64 as they are read.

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
                    statement.index = _assign(block, _call(block, _AS_INDEX, statement.index))
                elif isinstance(read, ir.Expr) and read.op in ("getitem", "static_getitem"):
                    if read.op == "getitem":
                        read.index = _assign(block, _call(block, _AS_INDEX, read.index))
                    statement.value = _call(block, _WIDENED, _assign(block, read))
                block.append(statement)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(_PlainIndexing)


def _call(block: Any, function: Any, argument: Any) -> Any:
    name = _assign(block, ir.Global(function.__name__, function, argument.loc))
    return ir.Expr.call(name, [argument], (), argument.loc)


def _assign(block: Any, value: Any) -> Any:
    variable = block.scope.make_temp(value.loc)
    block.append(ir.Assign(value, variable, value.loc))
    return variable


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's usual compiler passes, with `_PlainIndexing` added."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_PlainIndexing, untyped_passes.GenericRewrites)
        passes.finalize()
        return [passes]
