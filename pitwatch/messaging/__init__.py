"""MQTT: the topics and their payloads, the connection, and a broker for machines that have none."""

from pitwatch.messaging.embedded import embedded_broker
from pitwatch.messaging.settings import Broker

__all__ = ["Broker", "embedded_broker"]
