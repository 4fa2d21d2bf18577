"""Reading, scoring and counting on a Dask cluster. Dask is imported when a `Cluster` is made."""

from graphkit.cluster.api import Cluster

__all__ = ["Cluster"]
