"""A pseudo-terminal in place of a shoe's serial cable."""

import os
import pty


def at_wrong_speed(data, sent, heard):
    """What a receiver set to `heard` baud makes of bytes that were sent at `sent`, both 8N1."""
    line = [bit for byte in data for bit in (0, *(byte >> place & 1 for place in range(8)), 1)] + [1] * 200
    step, received, free = sent / heard, bytearray(), 0
    for start in range(len(line) - 200):
        if start >= free and not line[start] and (not start or line[start - 1]):
            received.append(sum(line[int(start + (place + 1.5) * step)] << place for place in range(8)))
            free = start + 9.5 * step
    return bytes(received)


class Cable:
    """A pty behind a stable name, as udev gives a USB adapter."""

    def __init__(self, link):
        self.link = link
        self.plug()

    def plug(self):
        self.shoe_end, self.port_end = pty.openpty()
        self.link.symlink_to(os.ttyname(self.port_end))

    def unplug(self):
        self.link.unlink()
        os.close(self.shoe_end)
        os.close(self.port_end)

    def send(self, data):
        os.write(self.shoe_end, data)
