# From the top of the checkout:
#   docker build -f infra/Dockerfile -t molgraph:cpu .
#   docker build -f infra/Dockerfile -t molgraph:cuda --build-arg DEVICE=cuda .
# For `--voter osra` and for checking names, add --build-arg TOOLS="osra libopsin-java default-jre-headless".
# PyTorch's wheels bring their own CUDA libraries, so a GPU node needs only the driver and the container toolkit.
FROM python:3.14-slim-bookworm

ARG TOOLS=""
# KubeRay's probes use wget, and Ray's cluster launcher rsync.
# hadolint ignore=DL3008,SC2086
RUN apt-get update \
    && apt-get install --yes --no-install-recommends rsync wget $TOOLS \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/molgraph
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY molgraph molgraph
COPY jobs jobs
# Only a GPU needs torch, and with CUDA it is several GB.
ARG DEVICE=cpu
RUN if [ "$DEVICE" = cpu ]; then sed -i '/^    "torch/d' pyproject.toml; fi \
    && pip install --no-cache-dir --constraint constraints.txt ".[cluster]" \
    && useradd --create-home --uid 1000 molgraph

USER 1000
WORKDIR /home/molgraph
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=file:///dev/null \
    MLFLOW_DISABLE_TELEMETRY=true \
    MLFLOW_MODEL_CATALOG_URI=""
CMD ["molgraph", "--help"]
