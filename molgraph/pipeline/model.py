"""The actor that runs the networks on a GPU, for several workers."""

from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from molgraph.errors import MolgraphError
from molgraph.networks import answer, load_networks
from molgraph.pipeline.errors import ModelLost, describe
from molgraph.pipeline.settings import Settings


class Model:
    def start(self, settings: Settings) -> str:
        self._networks = load_networks(settings.local_recipe().model)
        return ray.get_runtime_context().get_node_id()

    def ping(self) -> None: ...

    def run(self, *request: Any) -> Any:
        return answer(self._networks, *request)


def ask(model: Any, *request: object) -> Any:
    """Waits for the answer, so a worker never runs ahead of its model."""
    try:
        return ray.get(model.run.remote(*request))
    except RayTaskError as error:
        if isinstance(error.cause, MolgraphError):
            raise error.cause from None
        raise ModelLost(f"the model failed with {describe(error.cause)}") from None
    except RayError:
        raise ModelLost("the model crashed") from None
