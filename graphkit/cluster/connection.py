"""Talking to the scheduler, with each way that it can fail as a GraphkitError."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import Client, Future, KilledWorker, Security
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError, connect

from graphkit.cluster.loading import Recipe, plugin_name
from graphkit.detection.results import Detector
from graphkit.errors import GraphkitError, ServerError

_AHEAD = 4  # Tasks sent for each thread: enough that a slow one does not leave the others idle.
_LOOK_EVERY = 1.0  # Seconds between looks at the workers, while a result is awaited.
_PATIENCE = 60.0  # Seconds with no worker in the middle of a run. A container takes some to restart.


async def _greet(address: str, timeout: float) -> None:
    """A client would wait for ever on a port that accepts and says nothing, such as the dashboard's."""
    async with asyncio.timeout(timeout):
        comm = await connect(address, timeout=timeout, **Security().get_connection_args("client"))
        await comm.close()


class Connection:
    """A client whose workers have all loaded the detector of `version`."""

    def __init__(self, address: str, version: str, load: Callable[[], Detector], timeout: float) -> None:
        self.address, self.version = address, version
        try:
            # In a thread of its own, because a notebook's has an event loop already.
            with ThreadPoolExecutor(1) as pool:
                pool.submit(asyncio.run, _greet(address, timeout)).result()
            self._client = Client(address, timeout=timeout, set_as_default=False)
        # What answers may be anything, and so may the error.
        except Exception as error:
            cause = "no answer" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
            raise ServerError(
                f"Cannot reach a Dask scheduler at {address!r} ({cause}). Check the address, which has the form "
                "tcp://HOST:8786, or start one with: dask scheduler --host 127.0.0.1 --dashboard-address 127.0.0.1:8787"
            ) from None
        try:
            self._prepare(Recipe(version, cloudpickle.dumps(load)), timeout)
        except BaseException:
            self.close()
            raise

    def _prepare(self, recipe: Recipe, timeout: float) -> None:
        with self._explained():
            try:
                self._client.wait_for_workers(1, timeout)
            except TimeoutError:
                raise self._no_workers() from None
            self.on_each(recipe.check)
            self._client.register_plugin(recipe, plugin_name(self.version))
            self._look()

    def close(self) -> None:
        self._client.close()

    def _no_workers(self) -> ServerError:
        return ServerError(
            f"The scheduler at {self.address} has no workers. Start some with: dask worker {self.address} --nthreads 1"
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except GraphkitError:
            raise
        except KilledWorker:
            raise ServerError(
                "Several workers died on the same task. See their logs, and give each more memory."
            ) from None
        except CancelledError, ClosedClientError, CommClosedError:
            raise ServerError(f"Lost the scheduler at {self.address}. Run this again when it is back.") from None
        except Exception as error:
            raise ServerError(
                f"The cluster at {self.address} failed ({type(error).__name__}: {error}). See its logs, and check "
                "that the scheduler and each worker have the same Python, Dask and graphkit as this machine."
            ) from error

    def on_each(self, check: Callable[[], object]) -> None:
        """Run a check on every worker, and raise the first failure with the worker's address."""
        with self._explained():
            for worker, outcome in self._client.run(check, on_error="return").items():
                if isinstance(outcome, GraphkitError):
                    raise type(outcome)(f"{worker}: {outcome}")
                # One that has just died is the scheduler's to deal with.
                if isinstance(outcome, Exception) and not isinstance(outcome, OSError):
                    raise outcome

    def _look(self) -> None:
        self._threads, self._looked = sum(self._client.nthreads().values()), time.monotonic()

    def _result(self, future: Future) -> Any:
        staffed = time.monotonic()
        with self._explained():
            while True:
                with suppress(TimeoutError):
                    future.exception(timeout=_LOOK_EVERY)
                    break
                self._look()
                if self._threads:
                    staffed = self._looked
                elif self._looked - staffed > _PATIENCE:
                    raise self._no_workers()
            result = future.result()
            if time.monotonic() - self._looked > _LOOK_EVERY:
                self._look()
            return result

    def results[Result](self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Each task's result, in order. Only a few tasks for each thread are taken ahead, so memory stays bounded."""
        waiting: deque[Future] = deque()
        try:
            for task in tasks:
                with self._explained():
                    waiting.append(self._client.submit(task, key=f"{type(task).__name__.lower()}-{uuid4().hex}"))
                while len(waiting) > _AHEAD * max(self._threads, 1):
                    yield self._result(waiting.popleft())
            while waiting:
                yield self._result(waiting.popleft())
        finally:
            # An error's traceback would keep them alive, and the workers busy.
            for future in waiting:
                future.release()
