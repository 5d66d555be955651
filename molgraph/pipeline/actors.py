"""What runs on the cluster: workers, which decode pages and build molecules, and the models that they call."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from molgraph.errors import MolgraphError
from molgraph.lake.records import Contents, DocumentRow, Outcome
from molgraph.networks import load_networks, model_id
from molgraph.pipeline.settings import JobError, Settings
from molgraph.pixels import Ink
from molgraph.reading import Reader
from molgraph.sources import NotADocument, Source, open_document


class ModelLost(Exception):
    """The model that a worker called has died or failed."""


def describe(error: BaseException) -> str:
    """One line, for an `error` column."""
    cause = error.cause if isinstance(error, RayTaskError) else error
    text = str(cause) if isinstance(cause, MolgraphError | OSError | ModelLost) else f"{type(cause).__name__}: {cause}"
    return text.encode(errors="backslashreplace").decode().partition("\n")[0]


def unopened(source: Source, status: Outcome, error: str | None = None) -> DocumentRow:
    return DocumentRow(source.url, source.size, source.stamp, dict(source.metadata), status=status, error=error)


class Model:
    """The only process that loads the networks."""

    def start(self, settings: Settings) -> str:
        if model_id(settings.model) != settings.model_id:
            raise JobError("A node of the cluster has other weights than this machine.")
        if ray.get_gpu_ids():
            self._networks = load_networks(settings.model)
        else:
            self._networks = load_networks(settings.model, device="cpu", threads=1)
        return ray.get_runtime_context().get_node_id()

    def ping(self) -> None: ...

    def run(self, network: str, inks: Sequence[Ink]) -> Any:
        return getattr(self._networks, network)(inks)


class RemoteNetworks:
    """Stands in for the networks. It waits for each answer, so a worker never runs ahead of its model."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def locate(self, inks: Sequence[Ink]) -> Any:
        return self._run("locate", inks)

    def recognise(self, inks: Sequence[Ink]) -> Any:
        return self._run("recognise", inks)

    def _run(self, network: str, inks: Sequence[Ink]) -> Any:
        try:
            return ray.get(self._model.run.remote(network, inks))
        except RayTaskError as error:
            if isinstance(error.cause, MolgraphError):
                raise error.cause from None
            raise ModelLost(f"the model failed ({describe(error)})") from None
        except RayError:
            raise ModelLost("the model crashed") from None


class Worker:
    """Keeps one document open. Faults of the input become rows; those of the storage or the model are raised."""

    def start(self, settings: Settings) -> str:
        import cv2
        from threadpoolctl import threadpool_limits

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
            title=publication.title,
        )

    def read(self, numbers: Sequence[int], model: Any) -> Contents:
        contents = Contents()
        try:
            pages = [self._document.page(number) for number in numbers]
            found = Reader(RemoteNetworks(model), self._abbreviations).read_pages([page.pixels for page in pages])
        except (OSError, ModelLost):
            raise
        except Exception as error:
            if len(numbers) == 1:
                return Contents.failed(numbers, describe(error))
            for number in numbers:
                contents.extend(self.read([number], model))
            return contents
        for page, structures in zip(pages, found, strict=True):
            height, width = page.pixels.shape[:2]
            contents.add_page(page.number, width, height, structures)
        return contents
