"""Time the server's answers while many games go on."""

import json
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from farkle.benchmark.commands import environment_in
from farkle.kernels.errors import FarkleError

GAMES = 50
SECONDS = 120  # long enough for most games to reach their end
MEAN_PAUSE = 0.5  # seconds between one game's moves: twice the pace of auto-play


class Latency(NamedTuple):
    games: int
    moves: int
    moves_per_second: float
    median_ms: float
    p99_ms: float
    worst_ms: float


def _post(connection: HTTPConnection, path: str, body: dict[str, Any]) -> Any:
    connection.request("POST", f"/api/{path}", json.dumps(body).encode(), {"content-type": "application/json"})
    response = connection.getresponse()
    answer = json.load(response)
    if response.status >= 300:
        raise FarkleError(f"the server refused a move: {answer['detail']}")
    return answer


def _persons_move(game: Any) -> dict[str, Any]:
    if not game["holds"]:
        return {"then": "farkle" if game["roll"] else "roll"}  # this person spends no use of a badge
    hold = max(game["holds"], key=lambda hold: hold["points"])
    banks = hold["cannot_roll"] or (hold["dice_left"] < 4 and not hold["cannot_bank"])
    return {"keep": hold["keep"], "then": "bank" if banks else "roll"}


def _sit(port: int, players: int, seed: int, end: float) -> list[float]:
    """Play as a person against `optimal`, game after game until `end`. Returns the seconds that each move took."""
    pauses, waits = random.Random(seed), []
    seats = [{"name": "You"}, *[{"name": "optimal", "strategy": "optimal"}] * (players - 1)]
    game = None
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        while time.monotonic() < end:
            if not game or game["winners"]:
                game = _post(connection, "games", {"players": seats, "seed": pauses.getrandbits(32)})
            time.sleep(min(pauses.expovariate(1 / MEAN_PAUSE), 4))  # the server closes a connection after 5 s
            move, start = game["computer"] or _persons_move(game), time.perf_counter()
            game = _post(connection, f"games/{game['id']}/move", {"step": game["step"], **move})
            waits.append(time.perf_counter() - start)
    return waits


def move_latency(table: Path, players: int, folder: Path) -> Latency:
    command = [sys.executable, "-m", "farkle", "serve", "--port", "0", "--table", str(table)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment_in(folder)) as server:
        try:
            said = server.stderr.readline() if server.stderr else ""
            if not (port := re.search(r":(\d+)/", said)):
                raise FarkleError(f"`farkle serve` failed: {said}")
            _sit(int(port[1]), players, GAMES, time.monotonic() + 5)  # the first moves load the table and the code
            end = time.monotonic() + SECONDS
            with ThreadPoolExecutor(GAMES) as people:
                waits = np.concatenate(
                    list(people.map(lambda seed: _sit(int(port[1]), players, seed, end), range(GAMES)))
                )
        finally:
            server.terminate()
    return Latency(GAMES, len(waits), len(waits) / SECONDS, *(1000 * np.percentile(waits, (50, 99, 100))).tolist())
