"""How a job reads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from molgraph.networks import model_id
from molgraph.pipeline.errors import JobError
from molgraph.pipeline.parcel import Parcel
from molgraph.reading import Recipe
from molgraph.reading.shadow import LONGEST_DELAY
from molgraph.text.opsin import find_opsin
from molgraph.voters import find_voters

NO_OCR = "on scans without a text layer, only clear Latin text is read, and it can confirm a structure but not flag one"
OPENING_PAGES = 5
"""Opening a document, which includes fetching it, may take as long as this many pages."""

_WEIGHTS = ("*.safetensors", "*.json")
_FOLDERS = {"model": _WEIGHTS, "shadow": _WEIGHTS, "ocr": ("inference.*",)}


@dataclass(frozen=True)
class Settings:
    recipe: Recipe
    model_id: str
    shadow_id: str | None
    parcels: Mapping[str, Parcel]
    """For each folder that the recipe names."""
    device: str | None
    page_seconds: float

    @classmethod
    def of(cls, recipe: Recipe, device: str | None, page_seconds: float) -> Self:
        """Checks what can be checked without a worker."""
        find_voters(recipe.voters)
        find_opsin()
        ids = model_id(recipe.model), model_id(recipe.shadow) if recipe.shadow else None
        parcels = {name: Parcel.of(at, *files) for name, files in _FOLDERS.items() if (at := getattr(recipe, name))}
        return cls(recipe, *ids, parcels, device, page_seconds)

    @property
    def opening_seconds(self) -> float:
        return OPENING_PAGES * self.page_seconds

    @property
    def reading_seconds(self) -> float:
        """A page must not fail for a challenger's slowness."""
        return self.page_seconds + (LONGEST_DELAY if self.shadow_id else 0)

    def local_recipe(self) -> Recipe:
        """With folders that this node has."""
        folders: dict[str, Any] = {name: parcel.unpack() for name, parcel in self.parcels.items()}
        recipe = replace(self.recipe, **folders)
        if model_id(recipe.model) != self.model_id:
            raise JobError("a node of the cluster has other weights than this machine")
        return recipe

    def record(self) -> dict[str, object]:
        """What a run keeps of them, beside the ids of its model and abbreviations."""
        return {
            "model_folder": str(self.recipe.model or "shipped"),
            "ocr": str(self.recipe.ocr or f"none: {NO_OCR}"),
            "opsin": bool(find_opsin()),
            "voters": " ".join(self.recipe.voters) or None,
            "shadow": self.shadow_id,
            "device": self.device,
            "page_seconds": self.page_seconds,
        }
