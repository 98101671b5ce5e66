"""Reviews of rounds by surveillance, and the accuracy that they prove."""
