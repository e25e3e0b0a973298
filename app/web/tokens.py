"""The secrets that let a visitor in."""

import secrets


class Tokens:
    def __init__(self, fixed: str | None) -> None:
        # A fixed token outlasts the log that it would be printed in, so the link has its own.
        self.printed = _new_token()
        self._lasting = [self.printed, fixed] if fixed else [self.printed]
        self._single_use: list[str] = []

    def for_one_use(self) -> str:
        """Make a token for a command line, which other accounts can read."""
        self._single_use.append(_new_token())
        return self._single_use[-1]

    def admits(self, given: str | None) -> bool:
        return _find(given, self._lasting) is not None

    def redeem(self, given: str | None) -> str | None:
        """Return the token to keep in a cookie, if the one in a link is good."""
        if used := _find(given, self._single_use):
            self._single_use.remove(used)
            return self.printed
        return _find(given, self._lasting)


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _find(given: str | None, tokens: list[str]) -> str | None:
    offered = (given or "").strip().encode()
    return next((each for each in tokens if secrets.compare_digest(offered, each.encode())), None)
