"""Open a sheet's photo in the system's picture viewer."""

from PIL import Image, ImageDraw, ImageShow

from kq_vision.digits.sighting import Sighting
from kq_vision.errors import KqError
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo

LONGEST_SIDE_PX = 1600  # This fills a laptop's screen, and a larger copy takes seconds to write.
OUTLINE_COLOUR = (255, 0, 255)  # Magenta stands out from any table.
OUTLINE_PX = 3


def show_photo(photo: Photo, sighting: Sighting) -> None:
    """Show a copy of the photo, with a line around the sheet's field, as it may hold several.

    A copy also works for a page of a PDF, a photo in a ZIP, and the picture that the scorebook has
    kept. Raises `KqError` if the computer has no viewer.
    """
    view = photo.colour(min(LONGEST_SIDE_PX / max(photo.size), 1))
    image = Image.fromarray(view.pixels)
    corners = view.from_photo(corners_of(sighting.crossings)).ravel().tolist()
    ImageDraw.Draw(image).polygon(corners, outline=OUTLINE_COLOUR, width=OUTLINE_PX)
    try:
        is_shown = ImageShow.show(image)
    except OSError as error:
        raise KqError("review.no-viewer") from error
    if not is_shown:
        raise KqError("review.no-viewer")
