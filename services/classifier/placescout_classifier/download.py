"""Fetches a picture from a link that has been paid for. No key goes along."""

import aiohttp
import stamina
from yarl import URL

from placescout_classifier.pictures import MAX_BYTES, BadPicture
from placescout_common.errors import Outage

ATTEMPTS = 3
TIMEOUT = aiohttp.ClientTimeout(total=60, sock_read=20)


class DeadLink(Exception):
    pass


async def download(session: aiohttp.ClientSession, link: str) -> bytes:
    """No error or log quotes the link, since it is a credential for as long as it lives."""
    # As a decorator, stamina would log the arguments.
    async for attempt in stamina.retry_context(
        on=Outage, attempts=ATTEMPTS, timeout=None, wait_initial=0.2, wait_jitter=0.2
    ):
        with attempt:
            data = await _get(session, link)
    return data


async def _get(session: aiohttp.ClientSession, link: str) -> bytes:
    try:
        async with session.get(URL(link, encoded=True), timeout=TIMEOUT) as response:
            if response.status >= 500 or response.status in (408, 429):
                raise Outage(f"The picture host answers HTTP {response.status}.")
            if response.status != 200:
                raise DeadLink(f"The picture host answers HTTP {response.status}.")
            data = bytearray()
            async for chunk in response.content.iter_any():
                data += chunk
                if max(len(data), response.content_length or 0) > MAX_BYTES:
                    raise BadPicture(f"the download is larger than {MAX_BYTES // 10**6} MB")
            return bytes(data)
    except (ValueError, aiohttp.NonHttpUrlClientError, aiohttp.TooManyRedirects):
        raise DeadLink("Google's link to the picture leads nowhere.") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Outage(f"Cannot reach the picture host ({type(error).__name__}).") from None
