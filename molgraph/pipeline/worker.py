"""The actor that opens documents and reads their pages. It loads no torch."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import ray
from threadpoolctl import threadpool_limits

from molgraph.lake.records import Contents, DocumentRow, Outcome
from molgraph.networks import RemoteNetworks, answer, load_networks
from molgraph.pipeline.errors import ModelLost, describe, storable
from molgraph.pipeline.model import ask
from molgraph.pipeline.settings import Settings
from molgraph.reading import Desk
from molgraph.sources import Document, NotADocument, Source, open_document


class Leaf(NamedTuple):
    """A page that is to be read."""

    source: Source
    sha256: str
    number: int

    def failed(self, error: str) -> Contents:
        return Contents.failed([self.number], error)


def unopened(source: Source, status: Outcome, error: str | None = None) -> DocumentRow:
    return DocumentRow(source.url, source.size, source.stamp, dict(source.metadata), status=status, error=error)


class Worker:
    """Faults of the input become rows; those of the storage or of a GPU's model are raised."""

    def start(self, settings: Settings) -> str:
        cv2.setNumThreads(1)
        threadpool_limits(1)
        recipe = settings.local_recipe()
        self._networks = load_networks(recipe.model, "cpu")
        self._desk = Desk(recipe, RemoteNetworks(self._run))
        self._open = ExitStack()
        return ray.get_runtime_context().get_node_id()

    def ping(self) -> None: ...

    def open(self, sources: Sequence[Source]) -> list[DocumentRow]:
        """They stay open until the next call."""
        self._open.close()
        self._documents: dict[str, Document] = {}
        return [self._open_one(source) for source in sources]

    def read(self, leaves: Sequence[Leaf], model: Any) -> list[Contents]:
        """Without a `model` on a GPU, the worker runs the networks itself."""
        if not model and len(leaves) > 1:  # One page at a time stays in the processor's cache.
            return self._one_by_one(leaves, model)
        self._model = model
        try:
            pages = [self._documents[leaf.source.url].page(leaf.number) for leaf in leaves]
            found = self._desk.read_pages(pages)
        except OSError, ModelLost:
            raise
        except Exception as error:
            return self._one_by_one(leaves, model) if len(leaves) > 1 else [leaves[0].failed(describe(error))]
        read = [Contents() for _ in leaves]
        for contents, page, findings in zip(read, pages, found, strict=True):
            height, width = page.pixels.shape[:2]
            contents.add_page(page.number, width, height, findings)
        return read

    def _one_by_one(self, leaves: Sequence[Leaf], model: Any) -> list[Contents]:
        return [contents for leaf in leaves for contents in self.read([leaf], model)]

    def _run(self, *request: Any) -> Any:
        return ask(self._model, *request) if self._model else answer(self._networks, *request)

    def _open_one(self, source: Source) -> DocumentRow:
        try:
            document = self._documents[source.url] = self._open.enter_context(open_document(source))
            publication = document.publication
        except NotADocument as error:
            return unopened(source, Outcome.SKIPPED, describe(error))
        except OSError:
            raise
        except Exception as error:
            return unopened(source, Outcome.FAILED, describe(error))
        return replace(
            unopened(source, Outcome.OK),
            sha256=document.sha256,
            page_count=document.page_count,
            patent_number=publication.number,
            number_source=publication.number_source,
            office=publication.office,
            publication_date=publication.date,
            title=publication.title and storable(publication.title),
        )
