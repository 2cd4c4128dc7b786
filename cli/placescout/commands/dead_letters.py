"""`placescout dead-letters`: lists the messages that were given up on, or requeues them."""

import asyncio
import json
from collections.abc import Callable, Sequence

from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import wire
from placescout_analyzer import dead_letters as shop_letters
from placescout_classifier import dead_letters as photo_letters
from placescout_common.clock import system_clock
from placescout_common.errors import BadInput
from placescout_common.printable import printable
from placescout_common.storage.ports import DeadLetter
from placescout_websites.service import subject

COMMANDS = {
    "places": "`placescout classify`",
    "websites": "`placescout websites`",
    "classified-images": "`placescout analyze`",
}
SUBJECTS: dict[str, Callable[[DeadLetter], str]] = {
    "places": photo_letters.subject,
    "websites": lambda letter: subject(letter.body),
    "classified-images": shop_letters.subject,
}


def dead_letters(settings: Settings, ids: Sequence[str], *, requeue: bool, as_json: bool) -> None:
    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            directory = await wiring.directory()
            found = await directory.dead_letters(ids or None)
            letters = [(queue, letter) for queue in found for letter in found[queue]]
            if unknown := set(ids).difference(letter.id for _, letter in letters):
                raise BadInput(
                    f"There is no dead letter {', '.join(sorted(unknown))}. "
                    "`placescout dead-letters` lists them, and --requeue tries them again."
                )
            if requeue:
                await photo_letters.requeue(directory, found["places"], system_clock())
                await directory.site_queue.requeue([letter.id for letter in found["websites"]])
                await shop_letters.requeue(directory, found["classified-images"])
        if as_json:
            for queue, letter in letters:
                print(json.dumps(letter._asdict() | {"queue": queue}, ensure_ascii=False))
        elif requeue:
            commands = [COMMANDS[queue] for queue in found if found[queue]] or [COMMANDS["places"]]
            print(f"Requeued {len(letters):,}. {', or '.join(commands)} tries them again.")
        else:
            for queue, letter in letters:
                about = SUBJECTS[queue](letter)
                print(printable(f"{letter.id}  {about}: {letter.reason}"))
            if not letters:
                print("There are no dead letters.")

    run_command(settings, command)
