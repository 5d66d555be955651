"""The actor that runs the networks, and what stands in for them in a worker."""

import gc
from collections.abc import Sequence
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from molgraph.errors import MolgraphError
from molgraph.networks import load_networks, model_id
from molgraph.pipeline.errors import JobError, ModelLost, describe
from molgraph.pipeline.settings import Settings
from molgraph.pixels import Ink


class Model:
    def start(self, settings: Settings) -> str:
        if model_id(settings.model) != settings.model_id:
            raise JobError("a node of the cluster has other weights than this machine")
        gc.disable()  # Collecting during large imports finds nothing, and takes a quarter of their time.
        if ray.get_gpu_ids():
            self._networks = load_networks(settings.model)
        else:
            self._networks = load_networks(settings.model, device="cpu", threads=1)
        gc.freeze()
        gc.enable()
        return ray.get_runtime_context().get_node_id()

    def ping(self) -> None: ...

    def run(self, network: str, inks: Sequence[Ink]) -> Any:
        return getattr(self._networks, network)(inks)


class RemoteNetworks:
    """Waits for each answer, so a worker never runs ahead of its model."""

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
            raise ModelLost(f"the model failed with {describe(error.cause)}") from None
        except RayError:
            raise ModelLost("the model crashed") from None
