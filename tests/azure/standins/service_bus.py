"""A Service Bus stand-in for tests: queues over AMQP on loopback, in memory, with no sign-in.

Usage: python -m tests.azure.standins.service_bus PORT '{"QUEUE": LOCK_SECONDS}'
"""

import json
import sys
from urllib.parse import urlparse

from proton import UNDESCRIBED, Array, Condition, Data, Delivery, Handler, Message, int32, symbol
from proton.reactor import Container

from tests.azure.standins.queues import Credits, Queue, milliseconds

DEAD_LETTERS = "/$deadletterqueue"
MANAGEMENT = "/$management"
SIGN_IN = "$cbs"
LOCK_LOST = "com.microsoft:message-lock-lost"
THROTTLED = "com.microsoft:server-busy"
CONDITIONS = {410: LOCK_LOST, 503: THROTTLED}
MAX_BYTES = 262_144
DATA_SECTION = 0x75
SECTION_START = b"\x00\x53"
TICK_SECONDS = 0.05


def decode(raw):
    message = Message()
    message.decode(bytes(raw))
    return message


def unbatch(raw):
    """Proton hides a transfer's format, so a batch is known by its data being messages."""
    parts, rest = [], raw
    while rest:
        data = Data()
        rest = rest[data.decode(rest) :]
        data.rewind()
        data.next()
        section = data.get_object()
        if section.descriptor == DATA_SECTION:
            parts.append(bytes(section.value))
    return parts if parts and all(part.startswith(SECTION_START) for part in parts) else [raw]


def manage(queue, allowance, operation, request):
    """The status and body of the reply to a management request."""
    match operation:
        case "schedule-message" | "peek-message" if allowance.are_spent:
            return 503, None
        case "renew-lock":
            ends = [queue.renew(token) for token in request["lock-tokens"]]
            if not all(ends):
                return 410, None
            return 200, {
                "expirations": Array(UNDESCRIBED, Data.TIMESTAMP, *map(milliseconds, ends))
            }
        case "schedule-message":
            numbers = [queue.put(decode(item["message"])) for item in request["messages"]]
            allowance.take(len(numbers))
            return 200, {"sequence-numbers": Array(UNDESCRIBED, Data.LONG, *numbers)}
        case "cancel-scheduled-message":
            for number in request["sequence-numbers"]:
                queue.cancel(number)
            return 200, None
        case "peek-message":
            entries = queue.peek(request["from-sequence-number"], request["message-count"])
            allowance.take(len(entries))
            found = [{"message": entry.encode()} for entry in entries]
            return (200, {"messages": found}) if found else (204, None)
        case "update-disposition":
            # The SDK settles this way only after losing its link, and the lock goes with that.
            return 410, None
    return 501, None


class Broker(Handler):
    def __init__(self, port, lock_seconds):
        self._port = port
        self._queues = {}
        for name, seconds in lock_seconds.items():
            dead_letters = self._queues[name + DEAD_LETTERS] = Queue(seconds)
            self._queues[name] = Queue(seconds, dead_letters)
        self._outgoing = []
        self._credits = Credits()

    def on_reactor_init(self, event):
        event.container.listen(f"127.0.0.1:{self._port}")
        event.container.schedule(TICK_SECONDS, self)

    def on_timer_task(self, event):
        for queue in self._queues.values():
            queue.expire_locks()
        self._deliver()
        event.container.schedule(TICK_SECONDS, self)

    def on_connection_bound(self, event):
        event.transport.sasl().allowed_mechs("ANONYMOUS")

    def on_connection_remote_open(self, event):
        event.connection.container = "stand-in"
        event.connection.open()

    def on_session_remote_open(self, event):
        event.session.open()

    def on_link_remote_open(self, event):
        link = event.link
        terminus = link.remote_source if link.is_sender else link.remote_target
        link.node = urlparse(terminus.address).path.lstrip("/").lower()
        link.source.copy(link.remote_source)
        link.target.copy(link.remote_target)
        link.snd_settle_mode = link.remote_snd_settle_mode
        link.rcv_settle_mode = link.remote_rcv_settle_mode
        link.max_message_size = MAX_BYTES
        link.open()
        if link.is_receiver:
            link.flow(1000)
        else:
            self._outgoing.append(link)

    def on_link_flow(self, _):
        self._deliver()

    def on_delivery(self, event):
        delivery, link = event.delivery, event.link
        if link.is_sender:
            self._settle(delivery, link)
        elif delivery.readable and not delivery.partial:
            self._accept(delivery, link)
        self._deliver()

    def on_link_remote_close(self, event):
        self._forget(lambda link: link == event.link)
        event.link.close()

    def on_session_remote_close(self, event):
        self._forget(lambda link: link.session == event.session)
        event.session.close()

    def on_connection_remote_close(self, event):
        self.on_transport_closed(event)
        event.connection.close()

    def on_transport_closed(self, event):
        self._forget(lambda link: link.connection == event.connection)

    def _forget(self, is_gone):
        self._outgoing = [link for link in self._outgoing if not is_gone(link)]

    def _deliver(self):
        for link in self._outgoing:
            if queue := self._queues.get(link.node):
                queue.activate_scheduled()
                for entry in queue.lock(max(link.credit, 0)):
                    link.delivery(entry.token.bytes_le).token = entry.token
                    link.stream(entry.encode())
                    link.advance()
                if link.drain_mode:
                    link.drained()

    def _accept(self, delivery, link):
        raw = link.recv(delivery.pending)
        link.advance()
        link.flow(1)
        queue = self._queues.get(link.node)
        is_throttled = queue and self._credits.are_spent
        if is_throttled:
            delivery.local.condition = Condition(THROTTLED, "Error code: 50009.", {"wait": 2})
        delivery.update(Delivery.REJECTED if is_throttled else Delivery.ACCEPTED)
        delivery.settle()
        if not queue:
            self._answer(link, decode(raw))
        elif not is_throttled:
            self._credits.take(len([queue.put(decode(part)) for part in unbatch(raw)]))

    def _answer(self, link, request):
        if link.node.endswith(SIGN_IN):
            entity = urlparse(request.properties["name"]).path.lstrip("/").lower()
            status, body = 202 if entity in self._queues else 404, None
        else:
            operation = request.properties["operation"].split(":")[-1]
            queue = self._queues[link.node.removesuffix(MANAGEMENT)]
            status, body = manage(queue, self._credits, operation, request.body)
        # Sign-in and management spell these differently.
        properties = {
            "status-code": int32(status),
            "status-description": str(status),
            "statusCode": int32(status),
            "statusDescription": str(status),
        }
        if status in CONDITIONS:
            properties["errorCondition"] = symbol(CONDITIONS[status])
        for back in self._outgoing:
            if back.session == link.session and back.node == link.node:
                back.send(
                    Message(body=body, correlation_id=request.id, properties=properties)
                ).settle()

    def _settle(self, delivery, link):
        """The SDK waits for its own outcome to be echoed."""
        token, outcome = getattr(delivery, "token", None), delivery.remote_state
        if not (token and outcome):
            return
        queue = self._queues[link.node]
        if outcome == Delivery.ACCEPTED:
            held = queue.complete(token)
        elif outcome == Delivery.RELEASED:
            held = queue.release(token)
        elif outcome == Delivery.REJECTED:
            info = delivery.remote.condition.info
            held = queue.dead_letter(
                token, info.get("DeadLetterReason"), info.get("DeadLetterErrorDescription")
            )
        else:
            held = queue.abandon(token)
        if not held:
            delivery.local.condition = Condition(LOCK_LOST, "The lock supplied is invalid.")
        delivery.update(outcome if held else Delivery.REJECTED)
        delivery.token = None
        delivery.settle()


if __name__ == "__main__":
    Container(Broker(int(sys.argv[1]), json.loads(sys.argv[2]))).run()
