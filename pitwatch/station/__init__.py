"""One table's station: camera and shoe in, a journal on disk, and messages out to the broker."""
