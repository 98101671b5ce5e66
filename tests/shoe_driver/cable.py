import os
import pty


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
