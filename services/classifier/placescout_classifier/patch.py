"""The change that moves an unfinished photo from one state to another."""

from collections.abc import Callable

from placescout_common.place import Photo, PhotoState


def moved_to(state: PhotoState, failure: str | None = None) -> Callable[[Photo], Photo | None]:
    """The change that puts an unfinished photo into another state and frees its claim."""

    def change(photo: Photo) -> Photo | None:
        if photo.source_url and state == PhotoState.WAITING:
            return None  # The crawler would take it for one to buy. The next visit queues it anew.
        photo.state, photo.failure = state, failure
        if photo.download:
            photo.download.claim = None
            if state == PhotoState.FAILED:
                photo.download.paid_link, photo.download.lost_links = None, 0
        return photo

    return change
