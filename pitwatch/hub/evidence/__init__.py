"""The evidence that tables send to the hub: checkpoints, stills, clips, exports and unsealed shoe reads."""
