"""A shop as it is stored and exported."""

from enum import StrEnum
from typing import Any, Literal, get_args

from pydantic import Field

from placescout_common.clock import Timestamp
from placescout_common.storage.table import Model, Record

UNCATEGORIZED = "uncategorized"
DISCARD = "discard"
"""The class of the photos that are of no use to a directory."""
MENU = "menu"

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
DAY_MINUTES = 24 * 60
WEEK_MINUTES = 7 * DAY_MINUTES
PaymentMethod = Literal["CASH", "CREDIT_CARD", "DEBIT_CARD", "NFC"]


class Status(StrEnum):
    OPEN = "open"
    TEMPORARILY_CLOSED = "temporarily_closed"
    CLOSED = "closed"
    MOVED = "moved"
    OBSOLETE = "obsolete"
    """The source has dropped the id, which does not say that the shop is closed."""

    @property
    def in_business(self) -> bool:
        return self in (Status.OPEN, Status.TEMPORARILY_CLOSED)


class Address(Model):
    street_address: str | None = None
    postal_code: str | None = None
    locality: str | None = None
    sublocality: str | None = None
    country: str | None = None
    country_code: str | None = None


class Opening(Model, frozen=True):
    """One interval of the week in local time. A shop that never closes has one without an end."""

    open_day: Weekday
    open_time: str
    close_day: Weekday | None = None
    close_time: str | None = None


class PaymentOptions(Model):
    accepts_cash_only: bool | None = None
    accepts_credit_cards: bool | None = None
    accepts_debit_cards: bool | None = None
    accepts_nfc: bool | None = None


class Author(Model):
    name: str | None = None
    uri: str | None = None


class Attribution(Model):
    authors: list[Author] = []
    source_uri: str | None = None


class PhotoState(StrEnum):
    WAITING = "waiting"
    QUEUED = "queued"
    DONE = "done"
    FAILED = "failed"


class Claim(Model):
    """Keeps a second copy of a message from buying the photo while the first is at it."""

    message_id: str
    until: Timestamp


class Download(Model):
    """How to get a photo's bytes. It is dropped once the photo is done."""

    url: str
    """The media address, without the key."""
    claim: Claim | None = None
    paid_link: str | None = None
    """A link that has been paid for and whose host did not answer."""
    lost_links: int = 0


class Traits(Model):
    """What duplicates and best pictures are worked out from, with no need for the bytes."""

    digest: str
    """Of the bytes as they were bought."""
    fingerprint: str
    """A perceptual hash, in base64."""
    pixels: int
    food: dict[str, float] = {}
    """By class: if the photo is of that class, how surely it is what the best food picture is."""
    storefront: dict[str, float] = {}


class Photo(Model):
    id: str
    state: PhotoState = PhotoState.WAITING
    category: str = UNCATEGORIZED
    confidence: float | None = None
    model: str | None = None
    prompts_version: str | None = None
    corrected: bool = False
    """The operator chose its category, so no model changes it."""
    duplicate_of: str | None = None
    mime_type: str | None = None
    # Before this field existed, every discarded photo was shrunk.
    thumbnail: bool = Field(default_factory=lambda photo: photo.get("category") == DISCARD)
    """Only a thumbnail of it is stored."""
    attribution: Attribution | None = None
    listed: bool = True
    """Whether the source's latest reply still showed it."""
    source_url: str | None = Field(default=None, exclude_if=lambda url: url is None)
    """Its address, if it is from the shop's own site. Such a photo is free, and never waits."""
    failure: str | None = None
    download: Download | None = None
    traits: Traits | None = Field(default=None, exclude_if=lambda traits: traits is None)


class BestPhotos(Model):
    """The ids of the pictures that show a shop best."""

    food: str | None = None
    storefront: str | None = None


class ReferencePrice(Model):
    """What the directory's reference dish costs at a shop."""

    amount: float
    currency: str
    item: str
    """The dish, as the menu names it."""
    source_url: str | None = None
    source_photo_id: str | None = None
    since: Timestamp
    """When this price was first read there."""


class NoPrice(StrEnum):
    NO_WEBSITE = "no_website"
    NOT_READ_YET = "not_read_yet"
    UNREACHABLE = "unreachable"
    NOT_ALLOWED = "not_allowed"
    NO_MENU = "no_menu"
    NEEDS_OCR = "needs_ocr"
    NO_REFERENCE_DISH = "no_reference_dish"
    AMBIGUOUS = "ambiguous"


class FieldChange(Model):
    old: Any
    new: Any


class EventKind(StrEnum):
    OPENED = "opened"
    REOPENED = "reopened"
    TEMPORARILY_CLOSED = "temporarily_closed"
    CLOSED = "closed"
    MOVED = "moved"
    OBSOLETE = "obsolete"
    CHANGED = "changed"


class Event(Record):
    place_id: str
    kind: EventKind
    at: Timestamp
    changes: dict[str, FieldChange] = {}


class Pipeline(Model):
    """What is still owed for a shop. It is written with its cause, so no crash loses it."""

    revision: int = 0
    announced_revision: int = 0
    owed_photo_ids: list[str] = Field(default_factory=list)
    owed_events: list[Event] = Field(default_factory=list)
    sweep_at: Timestamp | None = None
    """From when the crawler sends whatever is still owed."""
    retired: bool = False
    """Left over from an earlier region or query: kept, but nothing more is spent on it."""
    queued_at: Timestamp | None = None
    photos_queued: int | None = None
    photos_waiting: int | None = None
    photos_taken: int | None = None
    """How many listed photos are past waiting; null if none waits. The lowest is served first."""
    sent_menu_photo_ids: list[str] = Field(default_factory=list, exclude_if=lambda ids: not ids)
    """The menu photos with which the shop was last sent to `websites`."""


class Place(Record):
    """A field that is None is unknown, never false or zero."""

    source: str
    status: Status = Status.OPEN
    name: str | None = None
    latitude: float
    longitude: float
    located_by: str | None = None
    """The geocoder, or `operator`, where the source itself gave no coordinates."""
    address: Address | None = None
    formatted_address: str | None = None
    international_phone_number: str | None = None
    website: str | None = None
    email: str | None = None
    source_uri: str | None = None
    opening_hours: list[Opening] | None = None
    time_zone: str | None = None
    payment_methods: list[PaymentMethod] | None = None
    payment_options: PaymentOptions | None = None
    takeout: bool | None = None
    delivery: bool | None = None
    dine_in: bool | None = None
    serves_vegetarian_food: bool | None = None
    diets: list[str] | None = None
    """The diets that it is known to serve, such as `vegan` and `halal`."""
    rating: float | None = None
    user_rating_count: int | None = None
    price_level: str | None = None
    types: list[str] | None = None
    photos: list[Photo] = Field(default_factory=list)
    best_photos: BestPhotos | None = None
    reference_price: ReferencePrice | None = None
    no_price_reason: NoPrice | None = None
    ai_analysis: Any = Field(default=None, alias="ai_analysis")
    closed_at: Timestamp | None = None
    """When the shop was first seen to be no longer open."""
    moved_to: str | None = None
    excluded: bool = False
    """Stored earlier, but ruled out by the directory's type filter as it is now."""
    first_seen_at: Timestamp
    last_updated: Timestamp
    fetched_at: Timestamp
    pipeline: Pipeline = Field(default_factory=Pipeline)

    def photo(self, photo_id: str) -> Photo | None:
        return next((photo for photo in self.photos if photo.id == photo_id), None)

    def photos_in(self, state: PhotoState) -> list[Photo]:
        return [photo for photo in self.photos if photo.state == state]

    @property
    def why_no_price(self) -> NoPrice | None:
        if self.reference_price:
            return None
        return self.no_price_reason or (
            NoPrice.NOT_READ_YET if self.website else NoPrice.NO_WEBSITE
        )

    @property
    def is_complete(self) -> bool:
        return not self.photos_in(PhotoState.QUEUED)

    @property
    def owes_announcement(self) -> bool:
        return self.is_complete and self.pipeline.revision > self.pipeline.announced_revision

    @property
    def is_tended(self) -> bool:
        return self.status.in_business and not (self.excluded or self.pipeline.retired)

    @property
    def menu_photo_ids(self) -> list[str]:
        menus = (photo for photo in self.photos_in(PhotoState.DONE) if photo.category == MENU)
        return [photo.id for photo in menus if not (photo.duplicate_of or photo.thumbnail)]

    @property
    def owes_reading(self) -> bool:
        """A photo's new class is an announcement too, so whoever sends that one sends this."""
        return self.is_complete and self.menu_photo_ids != self.pipeline.sent_menu_photo_ids

    def index_photos(self) -> None:
        """Bring the indexed fields in line with the photos. Whoever changes those calls this."""
        waiting = len(self.photos_in(PhotoState.WAITING))
        wants_more = waiting and self.is_tended
        taken = sum(photo.listed and photo.state != PhotoState.WAITING for photo in self.photos)
        self.pipeline.photos_waiting = waiting if wants_more else None
        self.pipeline.photos_taken = taken if wants_more else None
        to_buy = sum(not photo.source_url for photo in self.photos_in(PhotoState.QUEUED))
        self.pipeline.photos_queued = to_buy or None
        if self.is_complete:
            self.pipeline.queued_at = None
