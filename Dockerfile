# The scheduler and workers of docker-compose.yml's cluster profile. Dask needs the client's version of Python.
FROM python:3.14-slim

# "cluster,train" for workers that load a model from `graphkit train`.
ARG EXTRAS=cluster
COPY . /src
RUN pip install --no-cache-dir "/src[${EXTRAS}]" && rm -r /src

ENV HOME=/tmp OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1
WORKDIR /tmp
USER nobody
