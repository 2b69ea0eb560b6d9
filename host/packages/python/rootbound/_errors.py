"""The two ways in which a call fails."""


class ToolError(Exception):
    """A tool refused a call, or could not carry it out. The sandbox is still usable."""

    code: str
    """Such as `outside-root` or `not-found`."""
    text: str
    """What to show a model. It is the message, or with `json=True` an object that holds it."""

    def __init__(self, code: str, message: str, text: str | None = None) -> None:
        # Pickling an exception replays these arguments.
        super().__init__(code, message, text)
        self.code = code
        self.text = text or message

    def __str__(self) -> str:
        return str(self.args[1])


class SandboxError(Exception):
    """No tool answered: the binary or the grant is wrong, the process died, or the sandbox is closed."""
