"""The JSON messages that services send each other."""

from placescout_common.storage.table import Model


class PhotoMessage(Model):
    """On `places`: download and classify this photo."""

    store_id: str
    photo_id: str
    url: str


class ShopMessage(Model):
    """On `classified-images`: this shop is new or changed, and none of its photos is queued."""

    store_id: str
    revision: int


class SiteMessage(Model):
    """On `websites`: visit this shop's site if that is due, and read its new menu photos."""

    store_id: str


class RunMessage(Model):
    """On `websites`: do what is open of this run on request."""

    run_id: str
