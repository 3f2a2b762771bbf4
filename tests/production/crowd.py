"""Simulated annotators who make the requests that static/annotate/session.js and outbox.js make."""

import gzip
import json
import random
import secrets
import threading
import time
from collections import Counter
from http.client import HTTPConnection, HTTPException

from tests.servers import wait_for

AHEAD = 3
PATIENCE_SECONDS = 120
QUALITY = {"gut": 1, "mittel": 2, "schlecht": 3}
HEADERS = {
    "Accept": "*/*",
    "Accept-Encoding": "gzip, deflate",
    "Accept-Language": "en-GB,en;q=0.9,de;q=0.8",
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0",
}


class Stop(Exception):
    pass


class Browser:
    def __init__(self, port, link, stop=None, headers=()):
        self.link, self.stop, self.headers = link, stop or threading.Event(), HEADERS | dict(headers)
        self.connection = HTTPConnection("127.0.0.1", port, timeout=20)
        self.screens, self.prompts, self.seen = [], {}, set()
        self.wishes, self.outlook = {"history": True}, "more"
        # Key, screen and answer of all that the server said it had stored.
        self.acknowledged = []
        self.seconds, self.errors = [], Counter()

    def request(self, path, body=None):
        """The reply's body. It tries until the server says yes."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            began = time.monotonic()
            try:
                sent = self.headers | ({} if body is None else {"Content-Type": "application/json"})
                encoded = None if body is None else json.dumps(body).encode()
                self.connection.request("GET" if body is None else "POST", path, encoded, sent)
                response = self.connection.getresponse()
                content = response.read()
                if response.status in (200, 204):
                    self.seconds.append(time.monotonic() - began)
                    return gzip.decompress(content) if response.getheader("Content-Encoding") else content
                self.errors[response.status] += 1
            except (OSError, HTTPException) as error:
                self.errors["timeout" if isinstance(error, TimeoutError) else "no connection"] += 1
                self.connection.close()
            if self.stop.wait(0.1) or time.monotonic() > deadline:
                raise Stop(self.errors)

    def refill(self):
        if self.outlook != "more" or len(self.screens) > AHEAD:
            return
        reply = json.loads(self.request(f"{self.link}screens/", self.wishes))
        self.wishes, self.outlook = {}, reply["outlook"]
        self.prompts |= reply["prompts"]
        for screen in reply["screens"]:
            if "page" in screen:
                screen["texts"] = reply["pages"][screen["page"]]["rows"][screen["row"]]["texts"]
        self.screens += [s for s in reply["screens"] if "given" not in s and s["token"] not in self.seen]
        self.seen.update(screen["token"] for screen in self.screens)

    def answer_for(self, screen):
        points = [
            next((n for word, n in QUALITY.items() if word in str(text)), 2) for text in screen["texts"]
        ]
        prompt = self.prompts[screen["prompt"]]
        if prompt["widget"] == "scale":
            return {question["name"]: points[0] + random.randrange(2) for question in prompt["questions"]}
        return {"ranks": random.sample(points, len(points)) if random.random() < 0.3 else points}

    def judge_one(self):
        while not self.screens:
            assert self.outlook == "more", f"the work ran out: {self.outlook}"
            self.refill()
        # The page loads pictures ahead, each of them once.
        for picture in {screen["picture"] for screen in self.screens[:12]} - self.seen - {None}:
            self.request(picture)
            self.seen.add(picture)
        screen = self.screens.pop(0)
        key, answer = secrets.token_hex(20), self.answer_for(screen)
        entry = {"screen": screen["token"], "key": key, "sequence": time.time_ns() // 10**6, "answer": answer}
        assert json.loads(self.request(f"{self.link}answers/", entry | {"seconds": 3.2}))["stored"]
        self.acknowledged.append([key, screen["token"], answer])
        self.refill()


class Crowd:
    """Annotators at work in threads, who come within `arriving` seconds and answer about every `pause`."""

    def __init__(self, port, links, pause=0.05, arriving=0):
        self.arriving = arriving
        self.pause, self.stop, self.crashes = pause, threading.Event(), []
        self.browsers = [Browser(port, link, self.stop) for link in links]
        self.threads = [threading.Thread(target=self._work, args=[one], daemon=True) for one in self.browsers]

    def _work(self, browser):
        try:
            self.stop.wait(random.uniform(0, self.arriving))
            while not self.stop.is_set():
                due = time.monotonic() + self.pause * random.uniform(0.5, 1.5)
                browser.judge_one()
                self.stop.wait(due - time.monotonic())
        except Stop:
            pass
        except Exception as error:
            self.crashes.append(error)
        browser.connection.close()

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.stop.set()
        for thread in self.threads:
            thread.join()
        assert self.crashes == []

    @property
    def acknowledged(self):
        return [entry for browser in self.browsers for entry in browser.acknowledged]

    @property
    def errors(self):
        return sum((browser.errors for browser in self.browsers), Counter())

    def goes_on(self, answers=3):
        """Wait until every annotator has had so many more answers acknowledged."""
        goals = {browser: len(browser.acknowledged) + answers for browser in self.browsers}
        wait_for(lambda: self.crashes or all(len(one.acknowledged) >= goal for one, goal in goals.items()))
        assert self.crashes == []
