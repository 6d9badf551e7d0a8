# The image of the scheduler and worker pods. Build it from the repository's root; see docs/clusters.md.
ARG PYTHON=3.11
FROM python:${PYTHON}-slim

# The store's fsspec back end, and pins to the driver's versions of dask and distributed.
ARG PACKAGES="s3fs"

# Named one by one, so that no table or credential in the checkout reaches the image.
WORKDIR /src
COPY pyproject.toml README.md ./
COPY cluster cluster
COPY configs configs
COPY kernels kernels
COPY pipeline pipeline
COPY src src
RUN pip install --no-cache-dir . ${PACKAGES} && useradd --create-home --uid 1000 farkle

# A number, since Kubernetes cannot tell from a name that the user is not root.
USER 1000
WORKDIR /home/farkle
CMD ["farkle", "--help"]
