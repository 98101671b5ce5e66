"""The evidence that tables send to the hub: checkpoints, stills, clips, exports and unsealed shoe reads.

    evidence = Evidence(engine, folder, intake.send)
    app.include_router(upload_router(evidence))

The router checks each table's own login, so it needs no user's session and no CSRF token. A station
reaches it through the `[hub]` section of its settings, with the password that `Evidence.enrol` gives.
"""

from pitwatch.hub.evidence.routes import upload_router
from pitwatch.hub.evidence.vault import Evidence

__all__ = ["Evidence", "upload_router"]
