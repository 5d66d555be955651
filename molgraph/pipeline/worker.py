"""The actor that opens documents, decodes pages and builds molecules. It loads no torch."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import cv2
import ray
from threadpoolctl import threadpool_limits

from molgraph.lake.records import Contents, DocumentRow, Outcome
from molgraph.pipeline.errors import ModelLost, describe, storable
from molgraph.pipeline.model import RemoteNetworks
from molgraph.pipeline.settings import Settings
from molgraph.reading import Reader
from molgraph.sources import NotADocument, Source, open_document


def unopened(source: Source, status: Outcome, error: str | None = None) -> DocumentRow:
    return DocumentRow(source.url, source.size, source.stamp, dict(source.metadata), status=status, error=error)


class Worker:
    """Keeps one document open. Faults of the input become rows; those of the storage or the model are raised."""

    def start(self, settings: Settings) -> str:
        cv2.setNumThreads(1)
        threadpool_limits(1)
        self._abbreviations = settings.abbreviations
        self._open = ExitStack()
        return ray.get_runtime_context().get_node_id()

    def ping(self) -> None: ...

    def open(self, source: Source) -> DocumentRow:
        self._open.close()
        try:
            self._document = self._open.enter_context(open_document(source))
            publication = self._document.publication
        except NotADocument as error:
            return unopened(source, Outcome.SKIPPED, describe(error))
        except OSError:
            raise
        except Exception as error:
            return unopened(source, Outcome.FAILED, describe(error))
        return replace(
            unopened(source, Outcome.OK),
            sha256=self._document.sha256,
            page_count=self._document.page_count,
            patent_number=publication.number,
            number_source=publication.number_source,
            office=publication.office,
            publication_date=publication.date,
            title=publication.title and storable(publication.title),
        )

    def read(self, numbers: Sequence[int], model: Any) -> Contents:
        contents = Contents()
        try:
            pages = [self._document.page(number) for number in numbers]
            found = Reader(RemoteNetworks(model), self._abbreviations).read_pages(pages)
        except (OSError, ModelLost):
            raise
        except Exception as error:
            if len(numbers) == 1:
                return Contents.failed(numbers, describe(error))
            for number in numbers:
                contents.extend(self.read([number], model))
            return contents
        for page, findings in zip(pages, found, strict=True):
            height, width = page.pixels.shape[:2]
            contents.add_page(page.number, width, height, findings)
        return contents
