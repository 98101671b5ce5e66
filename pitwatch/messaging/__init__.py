"""MQTT: the topics and their payloads, the connection, and a broker for machines that have none."""
