import numpy as np
import pytest
from numpy.testing import assert_allclose

from skshape import read_shapes

streamlines = pytest.importorskip("nibabel.streamlines")


def save(path, fibres):
    grid = {"voxel_to_rasmm": np.diag([2.0, 2, 2, 1]), "voxel_sizes": (2, 2, 2)}
    tractogram = streamlines.Tractogram(fibres, affine_to_rasmm=np.eye(4))
    streamlines.save(tractogram, str(path), header=grid if path.suffix == ".trk" else None)
    return path


@pytest.mark.parametrize("suffix", ["trk", "tck"])
def test_streamlines_are_open_curves_in_millimetres(suffix, tmp_path, rng):
    fibres = list(rng.normal(size=(3, 10, 3)).cumsum(axis=1))
    shapes = read_shapes(save(tmp_path / f"cst.{suffix}", fibres))
    assert_allclose(shapes.curves, fibres, atol=1e-5)
    assert (shapes.closed, shapes.curves[0].dtype) == (False, np.float64)
    assert shapes.labels.tolist() == ["cst"] * 3


@pytest.mark.parametrize("suffix", ["trk", "tck"])
@pytest.mark.parametrize("n_lost", [7, 124])
def test_a_cut_file_is_refused(suffix, n_lost, tmp_path, rng):
    path = save(tmp_path / f"cst.{suffix}", list(rng.normal(size=(3, 10, 3))))
    path.write_bytes(path.read_bytes()[:-n_lost])
    with pytest.raises(ValueError, match=f"cst.{suffix}: "):
        read_shapes(path)


def test_the_values_of_each_streamline_are_columns(tmp_path):
    streamlines = pytest.importorskip("nibabel.streamlines")
    values = {"weight": [[0.5], [2.0]]}
    tractogram = streamlines.Tractogram([np.eye(3)] * 2, values, affine_to_rasmm=np.eye(4))
    streamlines.save(tractogram, str(tmp_path / "a.trk"))
    assert read_shapes(tmp_path / "a.trk").table["weight"].tolist() == [0.5, 2]
