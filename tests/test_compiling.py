import gc

import numpy as np
import pytest
from llvmlite import binding
from numba import typeof
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numpy.testing import assert_allclose, assert_array_equal

from skshape.alignment import rounding, viterbi
from skshape.compiling import empty, inner_kernel, kernel, pipeline
from skshape.compiling.points import cross, dot, point_at, put_point, vertex_at
from skshape.curves import polygons
from skshape.features import gaps, pooling


@pytest.fixture(autouse=True)
def _nothing_cached(monkeypatch, tmp_path):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))


@pytest.mark.parametrize("n_dims", [2, 3])
def test_points_match_numpy(n_dims, rng):
    @kernel
    def combine(given):
        made = empty(given.shape, np.float64)
        for row in range(len(given) - 1, -1, -1):  # so that a write past a row's end would show
            here, before = point_at(given, row), vertex_at(given, row - 1)
            put_point(made, row, dot(here, before) * here - cross(here, cross(here, before)))
        return made

    given = rng.normal(size=(5, n_dims))
    here = np.pad(given, [(0, 0), (0, 3 - n_dims)])
    before = np.roll(here, 1, axis=0)
    expected = (here * before).sum(axis=1)[:, None] * here - np.cross(here, np.cross(here, before))
    assert_allclose(combine(given), expected[:, :n_dims])
    assert combine(given).ctypes.data % 64 == 0


def test_only_the_kernel_that_python_calls_becomes_machine_code():
    @inner_kernel
    def double(number):
        return 2 * number

    @kernel
    def middle(number):
        return double(number) + double(1) + double(2)

    @kernel
    def outer(number):
        return middle(number) + middle(3)

    before = pipeline._translate.cache_info().currsize
    with event.install_recorder("numba:compile") as recorder:
        assert outer(5) == 16 + 12
    assert {each.data["dispatcher"].py_func.__name__ for _, each in recorder.buffer} == {"outer"}
    assert pipeline._translate.cache_info().currsize == before + 2
    assert middle(5) == 16


def test_an_error_in_an_inner_kernel_reaches_python_and_garbage_is_still_collected():
    @inner_kernel
    def check(values):
        if values[0] < 0:
            raise ValueError("negative")

    @kernel
    def checked(values):
        check(values)
        return values

    assert_array_equal(checked(np.ones(1)), [1])
    with pytest.raises(ValueError, match="negative"):
        checked(-np.ones(1))
    assert gc.isenabled()


def _vector_kernels():
    floats, doubles = np.zeros((4, 16), np.float32), np.zeros((4, 2))
    shorts, integers = floats.astype(np.uint16), floats.astype(np.int32)
    return {
        "smlal|smull": (rounding._fill_roots, integers, integers, integers, shorts),
        "uqadd": (viterbi.lap_cost, shorts, (1, 1), shorts[0], True, shorts),
        "frint": (pooling._round, floats, floats[0], 1.0, shorts, doubles[0]),
        "fmul": (polygons.centre_polygon, doubles, doubles[0]),
        "fmla": (gaps._most_area, floats, 0, 1, 0.0, 0.0),
    }


@pytest.mark.parametrize("instructions", _vector_kernels())
def test_vector_kernels_compile_for_64_bit_arm(instructions):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        target = binding.Target.from_triple("aarch64-unknown-linux-gnu")
    except RuntimeError:
        pytest.skip("this llvmlite has no back end for ARM")
    machine = target.create_target_machine(codemodel="default")
    function, *arguments = _vector_kernels()[instructions]
    with global_compiler_lock:
        library = pipeline._translate(function, tuple(map(typeof, arguments)), False).library
        library._ensure_finalized()
        module = binding.parse_assembly(library.get_llvm_str())
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        assembly = machine.emit_assembly(module)
    assert any(name in assembly for name in instructions.split("|"))
