import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from amlcourse.vision.drawing import rasterise
from amlcourse.widgets.digit import EXAMPLE, DigitExplorer, small_model

ANGLES = np.linspace(0, 2 * np.pi, 20)
DRAWINGS = {
    0: [np.column_stack([14 + 6 * np.cos(ANGLES), 14 + 9 * np.sin(ANGLES)])],
    1: [[(4, 2), (3.5, 10)]],
    4: [[(10, 4), (7, 15), (21, 14)], [(18, 4), (16, 25)]],
    7: [[(6, 6), (21, 6), (12, 24)]],
}


@pytest.mark.parametrize("digit", DRAWINGS)
def test_a_drawing_is_read_as_the_model_reads_it(digit):
    explorer, (model, _) = DigitExplorer(), small_model()
    for first, *rest in DRAWINGS[digit]:
        pad = explorer.pad
        explorer.handle(pad.event_at("press", first), *(pad.event_at("drag", xy) for xy in rest))
    assert explorer.caption.startswith(f"Classified as {digit},")
    assert model.predict([explorer.image]) == [digit]
    distances = cdist([explorer.image], model.support_vectors_)[0]
    assert distances[explorer.nearest] == pytest.approx(np.sort(distances)[:8], abs=1e-3)


def test_framing_undoes_place_and_size():
    image, small = rasterise(EXAMPLE).reshape(28, 28), [EXAMPLE[0] / 2 + 1]
    assert np.allclose(rasterise(small), image.ravel(), atol=0.15)
    assert np.allclose(ndimage.center_of_mass(image), 14, atol=0.5)
    assert image.any(axis=1).sum() in (20, 21)
    assert not rasterise(small, framed=False).reshape(28, 28)[16:].any()


def test_a_dot_and_an_empty_pad():
    assert rasterise([[(3, 3)]], pen=4).sum() == pytest.approx(np.pi * 4, rel=0.1)
    assert not rasterise([]).any()
