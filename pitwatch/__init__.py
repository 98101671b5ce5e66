"""The application. It offers commands, topics and routes; none of its Python is for other programs."""

__all__: list[str] = []
