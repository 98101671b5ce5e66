"""Electronic dealing shoes: their wire protocols and the serial loop."""
