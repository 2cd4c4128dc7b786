"""What a Service Bus message carries beside its body, so that it outlives being sent again.

Service Bus cannot delay or revive a message, so postponing and requeueing send a copy. A message's
id is the sequence number of its first copy: unlike the sender's MessageId, that differs between
the two messages which a repeated send may leave.
"""

from datetime import UTC, datetime, timedelta

from azure.servicebus import ServiceBusMessage, ServiceBusReceivedMessage
from azure.servicebus.amqp import AmqpMessageBodyType

from placescout_common.storage.ports import DeadLetter, Delivery

ORIGIN = "placescout-origin"
POSTPONEMENTS = "placescout-postponements"


def outgoing(
    body: str, keep: timedelta | None, origin: str | None = None, postponements: int = 0
) -> ServiceBusMessage:
    return ServiceBusMessage(
        body,
        content_type="application/json",
        time_to_live=keep,
        application_properties={ORIGIN: origin, POSTPONEMENTS: postponements} if origin else None,
    )


def to_delivery(message: ServiceBusReceivedMessage) -> Delivery:
    postponements = _property(message, POSTPONEMENTS)
    return Delivery(
        id=_id(message),
        body=_body(message),
        deliveries=(message.delivery_count or 0) + 1,
        postponements=int(postponements) if postponements.isdecimal() else 0,
        lock=str(message.lock_token),
    )


def to_dead_letter(message: ServiceBusReceivedMessage) -> DeadLetter:
    reason = message.dead_letter_error_description or message.dead_letter_reason or ""
    return DeadLetter(_id(message), _body(message), reason)


def lock_left(message: ServiceBusReceivedMessage) -> timedelta:
    until = message.locked_until_utc
    return max(until - datetime.now(UTC), timedelta()) if until else timedelta()


def has_expired(message: ServiceBusReceivedMessage) -> bool:
    """A peek shows such a message until Service Bus clears it away, but no receiver gets it."""
    return message.expires_at_utc is not None and message.expires_at_utc < datetime.now(UTC)


def _id(message: ServiceBusReceivedMessage) -> str:
    return _property(message, ORIGIN) or str(message.sequence_number)


def _body(message: ServiceBusReceivedMessage) -> str:
    is_data = message.body_type == AmqpMessageBodyType.DATA
    return _text(b"".join(message.body) if is_data else message.body)


def _property(message: ServiceBusReceivedMessage, name: str) -> str:
    properties = message.application_properties or {}
    return _text(properties.get(name.encode(), properties.get(name, "")))


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
