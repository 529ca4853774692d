"""Cut a located field's cells out of the photo, ready for a reader."""

from kq_vision.arrays import Patches, Points
from kq_vision.photos.patches import cell_size, cut_patches, dark_on_light
from kq_vision.photos.photo import Photo

READING_CELL_PX = 54  # Cells are cut from a copy in which they are this large, if the photo allows.


def cut_cells(photo: Photo, crossings: Points) -> tuple[Patches, bool]:
    """Cut out a field's cells dark on light, and tell whether they had to be inverted for that."""
    view = photo.grey(READING_CELL_PX / cell_size(crossings))
    return dark_on_light(cut_patches(view.pixels, view.from_photo(crossings), large=True))


def straighten(photo: Photo, crossings: Points) -> Patches:
    """Cut out a field's cells in reading order, uint8 [36, 96, 96], always dark on light."""
    return cut_cells(photo, crossings)[0]
