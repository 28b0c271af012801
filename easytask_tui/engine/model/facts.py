"""The base of causes, waits and links: small values that are compared, stored and put into words."""

from dataclasses import dataclass
from typing import Any, ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True)
class Fact:
    """A subclass is a frozen dataclass. Its name and its fields' names are part of the store's format."""

    kinds: ClassVar[dict[str, type["Fact"]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        assert cls.__name__ not in Fact.kinds
        Fact.kinds[cls.__name__] = dataclass(frozen=True)(cls)
