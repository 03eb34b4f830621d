"""Drives headless Chromium through its debugging pipe, with real clicks and keys."""

import base64
import json
import os
import signal
import tempfile
import time

KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "ArrowUp": 38, "ArrowDown": 40, "ArrowRight": 39}


class Browser:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.events, self.session, self.count, self.unread = [], None, 0, b""
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()
        # It reads descriptor 3 and writes 4. No name resolves, so it reaches no other machine.
        self.pid = os.posix_spawnp(
            "chromium",
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe",
             "--disable-background-networking", "--disable-dev-shm-usage", "--no-proxy-server",
             "--allow-pre-commit-input", "--disable-smooth-scrolling",
             "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.folder.name}"],
            {**os.environ, "HOME": self.folder.name}, setpgroup=0,
            file_actions=[(os.POSIX_SPAWN_DUP2, commands, 40), (os.POSIX_SPAWN_DUP2, replies, 4),
                          (os.POSIX_SPAWN_DUP2, 40, 3),
                          (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                          (os.POSIX_SPAWN_DUP2, 1, 2)])
        os.close(commands)
        os.close(replies)
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        attached = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.session = attached["sessionId"]
        for domain in "Page", "Runtime", "Network":
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1300, 1100)

    def close(self):
        os.killpg(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        self.folder.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def until_drawn(self):
        """The page's handlers have run by then, and a click finds what is shown."""
        self.call("Runtime.evaluate", awaitPromise=True, expression="""new Promise((done) =>
            requestAnimationFrame(() => requestAnimationFrame(done)))""")

    def until_loaded(self, action):
        """Waits for the new document that `action` leads to. An old one's events may be late."""
        old = self.call("Page.getFrameTree")["frameTree"]["frame"]["loaderId"]
        self.events = []
        action()
        while not any(event["name"] == "load" and event["loaderId"] != old
                      for event in self.seen("Page.lifecycleEvent")):
            self.receive()
        self.until_drawn()

    def history(self):
        """The browser hears of a change to the URL only after the page has made it."""
        while True:
            history = self.call("Page.getNavigationHistory")
            if history["entries"][history["currentIndex"]]["url"] == self.value("location.href"):
                return history

    def open(self, path):
        self.until_loaded(lambda: self.call("Page.navigate", url=f"file://{os.path.abspath(path)}"))

    def reload(self):
        self.history()
        self.until_loaded(lambda: self.call("Page.reload"))

    def go(self, step):
        """Presses Back for -1, or Forward for 1."""
        history = self.history()
        entry = history["entries"][history["currentIndex"] + step]
        self.events = []
        self.call("Page.navigateToHistoryEntry", entryId=entry["id"])
        while not self.seen("Page.navigatedWithinDocument") + self.seen("Page.frameNavigated"):
            self.receive()
        self.wait_for(f"location.href === {json.dumps(entry['url'])}"
                      " && document.readyState === 'complete'")
        self.until_drawn()

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.wait_for(f"innerWidth === {width} && innerHeight === {height}")
        self.until_drawn()

    def choose(self, selector, index):
        self.value(f"""{{
            const menu = document.querySelector({json.dumps(selector)});
            menu.selectedIndex = {index};
            menu.dispatchEvent(new Event("change")) }}""")

    def drag(self, selector, start, end):
        """From one share of the element's width to another."""
        box = self.value(f"document.querySelector({json.dumps(selector)})"
                         ".getBoundingClientRect().toJSON()")
        for kind, share in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + share * box["width"],
                      y=box["y"] + box["height"] / 2, button="left", clickCount=1)

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})]"
                          ".map((each) => each.textContent)")

    def click(self, selector, text=""):
        x, y = self.value(f"""{{
            const found = [...document.querySelectorAll({json.dumps(selector)})]
                .find((each) => each.textContent.startsWith({json.dumps(text)}));
            found.scrollIntoView({{block: "nearest"}});
            const box = found.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2] }}""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def pick(self, selector, path):
        found = self.call("Runtime.evaluate",
                          expression=f"document.querySelector({json.dumps(selector)})")
        self.call("DOM.setFileInputFiles", files=[os.path.abspath(path)],
                  objectId=found["result"]["objectId"])

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while not self.value(expression):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.02)

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text,
                      windowsVirtualKeyCode=KEY_CODES.get(key, 0))
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def screenshot(self, path):
        with open(path, "wb") as file:
            file.write(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
