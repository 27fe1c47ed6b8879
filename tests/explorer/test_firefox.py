"""One pass of picking and exporting in Firefox, through WebDriver BiDi.

Playwright, which drives Chromium, cannot drive a distribution's Firefox.
"""

import asyncio
import csv
import json
import shutil
import subprocess
from itertools import count

import numpy as np
import pytest
from tornado.websocket import websocket_connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
LEFT, CONTROL = "\ue012", "\ue009"  # WebDriver's codes for these keys.
PATIENCE = 60


@pytest.fixture
def endpoint(give_up, tmp_path):
    """Start Firefox, offline and downloading to `tmp_path`, and give the address that drives it."""
    if FIREFOX is None:
        give_up("this test needs firefox-esr or firefox on PATH")
    preferences = {
        "browser.download.dir": str(tmp_path),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
    }
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.split()[-1] for line in process.stderr if "BiDi listening on" in line)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers, self.context = socket, count(), None

    async def send(self, method, **params):
        command = {"id": next(self.numbers), "method": method, "params": params}
        await self.socket.write_message(json.dumps(command))
        reply = json.loads(await self.socket.read_message())
        assert reply["type"] == "success", reply
        return reply["result"]

    async def evaluate(self, expression):
        reply = await self.send(
            "script.evaluate",
            expression=f"JSON.stringify({expression})",
            target={"context": self.context},
            awaitPromise=False,
        )
        return json.loads(reply["result"]["value"])

    async def read(self, selector, what="textContent"):
        return await self.evaluate(f"document.querySelector('{selector}')?.{what} ?? null")

    async def open(self, url):
        """Load a page in a new tab."""
        self.context = (await self.send("browsingContext.create", type="tab"))["context"]
        await self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")
        while not await self.read("#overlay .cursor", "tagName"):
            await asyncio.sleep(0.05)

    async def perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        await self.send("input.performActions", context=self.context, actions=[source])

    async def drag(self, selector, start=0.5, end=0.5):
        """Press so far across an element, and let go so far across it: by default, a click."""
        await self.read(selector, 'scrollIntoView({block: "center"})')
        box = await self.read(selector, "getBoundingClientRect()")
        y = int(box["y"] + box["height"] / 2)
        there, away = (
            {"type": "pointerMove", "x": int(box["x"] + share * box["width"]), "y": y}
            for share in (start, end)
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        await self.perform("pointer", [there, down, away, up])

    async def press(self, *chord):
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in chord]
        await self.perform("key", strokes)


async def downloaded(folder, pattern):
    while list(folder.glob("*.part")) or not any(f.stat().st_size for f in folder.glob(pattern)):
        await asyncio.sleep(0.05)
    return next(folder.glob(pattern))


async def pick_and_export(tab, cv, folder):
    path = cv[0.5].path
    line = f"cv[0.5].path.at({path.alphas[-2]})"
    cv.explore(file := folder / "pick.html")
    await tab.open(file.as_uri())
    assert eval(await tab.read("#python"), {"cv": cv}).alpha == cv.select("1se").alpha

    await tab.drag("#ratios :nth-child(2)")
    await tab.drag(".pickable", 0.1, 1.05)
    await tab.press(LEFT)
    assert await tab.read("#python") == line

    await tab.drag("#copy-python")
    await tab.drag("#search")
    await tab.press(CONTROL, "v")
    assert await tab.read("#search", "value") == line

    await tab.drag("#download")
    _, _, *rows = csv.reader((await downloaded(folder, "*.csv")).read_text().splitlines())
    assert np.array_equal([float(row[1]) for row in rows], path.coefs[-2][path.active_sets[-2]])

    await tab.drag("#save")
    copy = await downloaded(folder, "explorer_*.html")
    for address in await tab.evaluate("location.href"), copy.as_uri():
        await tab.open(address)
        assert await tab.read("#python") == line


def test_picking_and_exporting_in_firefox(endpoint, cv, tmp_path):
    async def session():
        tab = Tab(await websocket_connect(f"{endpoint}/session"))
        try:
            await tab.send("session.new", capabilities={})
            await pick_and_export(tab, cv, tmp_path)
        finally:
            tab.socket.close()

    asyncio.run(asyncio.wait_for(session(), PATIENCE))
