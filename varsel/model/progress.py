"""How a study tells its caller what it is doing."""


class Progress:
    """This one is silent."""

    def stage(self, name: str) -> None:
        """A new stage begins."""

    def update(self, done: float, total: float) -> None:
        """How far the current stage has come."""

    def say(self, sentence: str) -> None:
        """Something to show at once."""
