"""Headless Chromium with no network, driven over the DevTools protocol on a pipe."""

import json
import subprocess
import tempfile
from pathlib import Path

# Chromium reads commands from descriptor 3 and answers on 4.
COMMAND = [
    *["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"],
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",
    "--no-zygote",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]

SETTLED = """(async () => {
  const frame = () => new Promise(requestAnimationFrame);
  for (let frames = 0; frames < 600; ++frames) {
    await frame().then(frame);
    if (!document.querySelector("[aria-busy]")) return;
  }
  throw new Error("a chart was never drawn");
})()"""

FAILURES = {"Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"}


class Browser:
    """One tab, in which any console message, error, dialog or request fails."""

    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            [*COMMAND, f"--user-data-dir={self.profile.name}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.pending = b""
        self.sent = 0
        self.session = {}
        self.url = "about:blank"
        target = self.call("Target.createTarget", url=self.url)
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.pending:
            chunk = self.process.stdout.read1()
            assert chunk, "Chromium has ended"
            self.pending += chunk
        text, _, self.pending = self.pending.partition(b"\0")
        message = json.loads(text)
        event = message.get("method")
        assert event not in FAILURES and event != "Page.javascriptDialogOpening", (
            message
        )
        if event == "Network.requestWillBeSent":
            assert message["params"]["request"]["url"] == self.url, message
        return message

    def send(self, method, **params):
        self.sent += 1
        command = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()

    def call(self, method, **params):
        self.send(method, **params)
        while (message := self.receive()).get("id") != self.sent:
            pass
        assert "error" not in message, message
        return message["result"]

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, (script, answer)
        return answer["result"].get("value")

    def settle(self):
        """Waits until every chart is drawn."""
        self.evaluate(SETTLED)

    def resize(self, width, height=900):
        size = {
            "width": width,
            "height": height,
            "deviceScaleFactor": 1,
            "mobile": False,
        }
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.settle()

    def open(self, path):
        self.url = Path(path).resolve().as_uri()
        self.send("Page.navigate", url=self.url)
        while self.receive().get("method") != "Page.loadEventFired":
            pass
        self.settle()

    def each(self, selector, expression="e.textContent"):
        """`expression` for each element `e` that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map((e) => {expression})")

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def hover(self, selector, index=0):
        found = f"document.querySelectorAll({json.dumps(selector)})[{index}]"
        self.evaluate(found + ".scrollIntoView({block: 'center'})")
        box = self.boxes(selector)[index]
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **at)
        return at

    def click(self, selector, index=0):
        at = self.hover(selector, index)
        for kind in ["mousePressed", "mouseReleased"]:
            self.call(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at
            )
        self.settle()

    def press_enter(self, selector):
        self.each(selector, "e.focus()")
        for kind in ["keyDown", "keyUp"]:
            self.call("Input.dispatchKeyEvent", type=kind, key="Enter", text="\r")
        self.settle()
