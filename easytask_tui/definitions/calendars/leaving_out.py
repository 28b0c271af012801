"""The `leave_out` setting of one calendar."""

from collections.abc import Iterable


class LeaveOut:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = {text: text.casefold() for text in texts}
        self.unused = dict.fromkeys(self._texts)  # those that have matched nothing so far

    def matches(self, parts: Iterable[str]) -> bool:
        """Whether any part of an event or a row has one of the texts. Case and line breaks do not matter."""
        if not self._texts:
            return False
        whole = "\n".join(" ".join(part.split()) for part in parts).casefold()
        found = [text for text, folded in self._texts.items() if folded in whole]
        for text in found:
            self.unused.pop(text, None)
        return bool(found)
