"""The application: command line, station, records, messaging, hub and simulator."""
