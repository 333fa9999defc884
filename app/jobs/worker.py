"""A worker process. It runs one task per line of its input, and ends as soon as that input closes."""

import json
import os
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, BinaryIO

from app.jobs.events import OUT_OF_MEMORY, Failure, Kind, line

# Imported while there is nothing to do, in the order in which each worker will need them.
WARM_UP = {
    "build": (
        "app.jobs.tasks",
        "uplift_engine.data.readers.read",
        "uplift_engine.data.guess",
        "pandas",
        "uplift_engine.data.prepare",
        "uplift_engine.project.build",
    ),
    "query": (
        "app.jobs.tasks",
        "pandas",
        "uplift_engine.data.prepare",
        "reports.render.figures",
        "reports.document",
        "uplift_engine.explore.screening",
        "uplift_engine.explore.explanation",
        "uplift_engine.targeting.decision",
        "statsmodels.stats.power",
        "statsmodels.stats.proportion",
    ),
}


def main(role: str) -> None:
    # The pipes get descriptors of their own, so that a library which prints or reads cannot disturb them.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(source, requests), daemon=True).start()
    if sys.platform != "win32" and role == "build":
        os.nice(5)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin while the other worker has the cores
    cold = list(WARM_UP[role])
    while True:
        while cold and requests.empty():
            with suppress(ImportError):  # the task that needs it will report it
                import_module(cold.pop(0))
        _serve(json.loads(requests.get()), sink)


def _listen(source: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    for request in source:
        requests.put(request)
    os._exit(0)


def _serve(request: dict[str, Any], sink: BinaryIO) -> None:
    from app.jobs.tasks import run
    from uplift_engine.memory import give_back
    from uplift_engine.messages import Question, UpliftError

    def send(kind: Kind, value: object) -> None:
        sink.write(line(kind=kind, value=value))
        sink.flush()

    try:
        send("done", run(request["task"], request["arguments"], lambda value: send("progress", value)))
    except Question as question:
        asks = tuple(ask.model_dump(mode="json") for ask in question.asks)
        send("failed", Failure(str(question), question.code, question.columns, asks=asks))
    except UpliftError as error:
        send("failed", Failure(str(error)))
    except MemoryError:
        send("failed", Failure(OUT_OF_MEMORY, "died"))
    except Exception as error:
        text = f"This step met a fault in Uplift Workbench ({type(error).__name__}). Your project is unchanged."
        send("failed", Failure(text, "fault", trace=traceback.format_exc()))
    give_back()


if __name__ == "__main__":
    main(sys.argv[1])
