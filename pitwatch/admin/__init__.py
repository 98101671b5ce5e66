"""A technician's jobs that span station and hub: enrolling and retiring tables, backup and restore."""
