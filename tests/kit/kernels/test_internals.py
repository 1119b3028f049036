"""Checks each private API of Numba and llvmlite that we use, and that only two modules use any.

If a test fails after an upgrade, its message names what has changed. Adapt `numba_internals.py` or
`instructions.py` to it, and only then raise the ceiling on Numba in `pyproject.toml`.
"""

import ast
import inspect
import os
import pkgutil
import re
from pathlib import Path

import numba
import numpy as np
import pytest
from llvmlite import binding

import apriori_kit

PACKAGE = Path(apriori_kit.__file__).parent
JIT = PACKAGE / "kernels" / "jit"

# Each internal, and the parameters that it must begin with. None means that it need only exist.
INTERNALS = {
    "numba.core.base:BaseContext.cast": "self builder val fromty toty",
    "numba.core.base:BaseContext.compile_internal": "self builder impl sig args",
    "numba.core.base:BaseContext.get_dummy_value": "self",
    "numba.core.base:BaseContext.make_array": "self typ",
    "numba.core.cgutils:alloca_once_value": "builder value",
    "numba.core.cgutils:for_range_slice": "builder start stop step",
    "numba.core.cgutils:get_or_insert_function": "module fnty name",
    "numba.core.codegen:CPUCodegen.magic_tuple": "self",
    "numba.core.compiler:CompileResult._rebuild": "target_context libdata",
    "numba.core.compiler:CompileResult._reduce": "self",
    "numba.core.compiler:CompilerBase.define_pipelines": "self",
    "numba.core.compiler:DefaultPassBuilder.define_nopython_pipeline": "state",
    "numba.core.compiler_lock:global_compiler_lock": None,
    "numba.core.compiler_machinery:FunctionPass.run_pass": "self",
    "numba.core.compiler_machinery:PassManager.add_pass_after": "self pass_cls location",
    "numba.core.compiler_machinery:PassManager.finalize": "self",
    "numba.core.compiler_machinery:register_pass": "mutates_CFG analysis_only",
    "numba.core.config:BOUNDSCHECK": None,
    "numba.core.cpu:CPUContext.codegen": "self",
    "numba.core.cpu:CPUTargetOptions._nrt": None,
    "numba.core.cpu:CPUTargetOptions.forceinline": None,
    "numba.core.cpu:CPUTargetOptions.no_cfunc_wrapper": None,
    "numba.core.cpu:CPUTargetOptions.no_cpython_wrapper": None,
    "numba.core.dispatcher:Dispatcher.add_overload": "self cres",
    "numba.core.dispatcher:Dispatcher.compile": "self sig",
    "numba.core.dispatcher:Dispatcher.disable_compile": "self",
    "numba.core.ir:Assign": "value target loc",
    "numba.core.ir:Expr.call": "func args kws loc",
    "numba.core.ir:Global": "name value loc",
    "numba.core.ir:Scope.make_temp": "self loc",
    "numba.core.ir:SetItem": "target index value",
    "numba.core.ir_utils:build_definitions": "blocks",
    "numba.core.serialize:dumps": "obj",
    "numba.core.types:BaseTuple.from_types": "tys pyclass",
    "numba.core.untyped_passes:GenericRewrites": None,
    "llvmlite.ir:FunctionType": "return_type args",
    "llvmlite.ir:IRBuilder.ctpop": "self cond",
    "llvmlite.ir:IRBuilder.cttz": "self cond flag",
    "llvmlite.ir:IRBuilder.shuffle_vector": "self vector1 vector2 mask",
    "llvmlite.ir:IntType.as_pointer": "self",
    "llvmlite.ir:VectorType": "element count",
    "llvmlite.ir:VoidType": None,
}


@pytest.mark.parametrize("name", INTERNALS)
def test_an_internal_is_still_there_with_its_parameters(name):
    try:
        found = pkgutil.resolve_name(name)
    except ImportError, AttributeError:
        pytest.fail(f"{name} is gone with Numba {numba.__version__}.", pytrace=False)
    if INTERNALS[name] is not None:
        expected, actual = INTERNALS[name].split(), [*inspect.signature(found).parameters]
        assert actual[: len(expected)] == expected, f"The parameters of {name} have changed."


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_list_has_every_internal_that_is_reached_through_a_module():
    file = JIT / "numba_internals.py"
    modules = [name.split(".")[2] for name in imports_of(file) if name.startswith("numba.core.")]
    used = re.findall(rf"\b({'|'.join(modules)})\.(\w+)", file.read_text(encoding="utf-8"))
    listed = {re.match(r"[\w.]+:\w+", name)[0] for name in INTERNALS}
    assert len(used) > 10
    assert {f"numba.core.{module}:{name}" for module, name in used} - listed == set()


def test_no_other_module_uses_an_internal():
    public = r"numba(\.(__version__|types|extending\.intrinsic|boolean|u?int\d+|float64))?"
    users = {"numba": set(), "llvmlite": set()}
    for file in PACKAGE.rglob("*.py"):
        text = file.read_text(encoding="utf-8")
        if "numba" in text or "llvmlite" in text:
            for name in (*imports_of(file), *re.findall(r"\bnumba\.(?!extending)\w+", text)):
                if name.split(".")[0] in users and not re.fullmatch(public, name):
                    users[name.split(".")[0]].add(file.name)
    assert users == {"numba": {"numba_internals.py"}, "llvmlite": {"instructions.py"}}
    # The context that Numba passes to an intrinsic is private too.
    assert "context." not in (JIT / "instructions.py").read_text(encoding="utf-8")


def compiled(function, *arguments):
    """Compiles a function past the cache, and returns it as stored and loaded again."""
    # An import at the top would fail first, and hide the test that names the internal.
    internals = pkgutil.resolve_name("apriori_kit.kernels.jit.numba_internals")
    first, second = internals.kernel_dispatcher(function), internals.kernel_dispatcher(function)
    internals.compile_signature(first, tuple(map(numba.typeof, arguments)))
    internals.load_compiled(second, internals.dump_compiled(first))
    return second


def test_the_compiler_pass_still_applies_and_a_stored_kernel_loads():
    def less_one(unsigned, signed, index):
        return unsigned[index] - unsigned[index + 1], signed[index]

    arguments = np.array([1, 2], np.uint32), np.array([7, 8]), 0
    kernel = compiled(less_one, *arguments)
    assert kernel(*arguments) == (-1, 7), "_PlainIndexing no longer widens narrow integers."
    with pytest.raises(TypeError, match="No matching definition"):
        kernel(np.zeros(2), np.zeros(2), 0)


def test_indices_are_checked_just_when_the_environment_asks():
    """This shows that CI's pass with NUMBA_BOUNDSCHECK=1 can fail."""
    tally = pkgutil.resolve_name("apriori_kit.kernels.store:tally")
    # The index is past the end of the view, and still inside the array that it views.
    codes, counts = np.array([2], np.uint32), np.zeros(3, np.int64)
    if os.environ.get("NUMBA_BOUNDSCHECK") == "1":
        with pytest.raises(IndexError):
            tally(codes, counts[:2])
    else:
        tally(codes, counts[:2])
        assert counts.tolist() == [0, 0, 1]


def test_avx512_is_used_just_when_the_target_has_it():
    """This shows that CI's pass for an older CPU takes the other path of `pick_lanes`."""
    cpu = pkgutil.resolve_name("apriori_kit.kernels.jit.instructions")
    internals = pkgutil.resolve_name("apriori_kit.kernels.jit.numba_internals")
    kernel = internals.kernel_dispatcher(
        lambda codes, mask: cpu.pick_lanes(codes, 0, mask, codes, 0)
    )
    internals.compile_signature(kernel, (numba.uint32[::1], numba.int64))
    (assembly,) = kernel.inspect_asm().values()
    features = os.environ.get("NUMBA_CPU_FEATURES", binding.get_host_cpu_features().flatten())
    assert ("vpcompressd" in assembly) == ("%zmm" in assembly) == ("+avx512f" in features)


def test_the_instructions_compile_and_give_the_right_values():
    cpu = pkgutil.resolve_name("apriori_kit.kernels.jit.instructions")

    def use_each(codes, words, out):
        cpu.prefetch(codes, 0)
        cpu.copy_lanes(codes, 1, out, 0)
        cpu.fill_lanes(out, 2, 9)
        cpu.pick_lanes(codes, 0, 0b1000_0000_0010_0100, out, 3)
        return (
            cpu.count_ones(words[0]),
            cpu.trailing_zeros(words[0]),
            cpu.load_word(codes, 1),
            cpu.lanes_below(codes, 0, 3),
            cpu.intersect_wide(words, 0, 8, 16, 24, 8),
        )

    codes, out = np.arange(32, dtype=np.uint32), np.zeros(32, np.uint32)
    words = np.repeat([0b1110, 0b0111, 0, 1], 8).astype(np.uint64)
    results = compiled(use_each, codes, words, out)(codes, words, out)
    assert results == (3, 1, 2 << 32 | 1, 0b111, 8 * 2 << 1)
    assert out[:6].tolist() == [1, 2, 9, 2, 5, 15]
