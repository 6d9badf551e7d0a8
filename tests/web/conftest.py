import pytest
from support.browser import DESKTOP, PHONE, Player, chromium, serving
from support.games import ScriptedDice

from farkle.pipeline.progress import SILENT
from farkle.pipeline.store import Location, claim
from farkle.service.lookup import Lookup


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(solved, tmp_path_factory):
    """Besides the presets: `house`, which is unsolved; `slow`, whose solve never ends; and `short`, to 2,000."""
    dice, folder = ScriptedDice(), tmp_path_factory.mktemp("rules")
    for name, target in (("house", 3050), ("slow", 3100)):
        (folder / f"{name}.yaml").write_text(f"preset: standard\ntarget: {target}")
    rules = ("standard", "secure-straight", {"preset": "standard", "target": 2000})
    *tables, short = (str(solved(rules=each).location) for each in rules)
    (folder / "short.yaml").write_text(f"rules: {{preset: standard, target: 2000}}\noutput: {short}")
    slow = Location.of(Lookup.of(SILENT, None, str(folder / "slow.yaml")).place_to_solve())
    with claim(slow), serving(tables, sorted(map(str, folder.iterdir())), dice) as address:
        yield address, dice


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def player(browser, server, request):
    address, dice = server
    dice.__init__()
    context, faults = browser.new_context(viewport=request.param, reduced_motion="reduce"), []
    context.clock.install()
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", faults.append)
    context.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield Player(context.new_page(), address, dice)
    context.close()
    assert not faults
    assert not dice.queue
