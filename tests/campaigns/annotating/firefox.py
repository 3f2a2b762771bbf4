"""Debian's Firefox, driven over its own Marionette protocol. Playwright needs a build of its own."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

# WebDriver's codes for the keys that have no character.
KEYS = {"Backspace": "\ue003", "Enter": "\ue006", "Shift": "\ue008", "ArrowRight": "\ue014"}
# Any free port, and no look-up of any name, so that Firefox calls nobody.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}


def eventually(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.call("NewSession", timeouts={"implicit": 20_000})

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error["message"]
        return result.get("value", result) if isinstance(result, dict) else result

    def find(self, selector):
        """Waits for it."""
        return self.call("FindElement", using="css selector", value=selector)

    def read(self, selector, expression):
        script = f"const [element] = arguments; return {expression}"
        return self.call("ExecuteScript", script=script, args=[self.find(selector)])

    def press(self, keys):
        actions = []
        for chord in keys.split():
            codes = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": code} for code in codes]
            actions += [{"type": "keyUp", "value": code} for code in reversed(codes)]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def drag(self, *points):
        """With one point, it is a click."""
        start, *rest = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points)
        actions = [start, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        self.call("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])
        self.call("ReleaseActions")


@contextmanager
def running(program, profile):
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        announced = profile / "MarionetteActivePort"
        port = int(eventually(lambda: announced.exists() and announced.read_text()))
        with socket.create_connection(("127.0.0.1", port), 90) as link, link.makefile("rwb") as stream:
            yield Firefox(stream)
    finally:
        process.terminate()
        process.wait()
