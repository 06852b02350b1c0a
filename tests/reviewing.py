"""A real review server, and steps as the page sends them."""

import json
import re
import signal
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

from helpers import WSD_EM
from spacy_wsd_em.review.desk import Desk
from spacy_wsd_em.review.targets import read_page_step
from spacy_wsd_em.workbench.store import Workbench


class Served:
    """`wsd-em review` in a process of its own."""

    def __init__(self, model, port=0):
        command = [*WSD_EM, "review", str(model), "--no-browser", "--port", str(port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        self.address = re.search(r"http\S+", self.process.stdout.readline())[0]
        self.port, self.token = urlsplit(self.address).port, self.address.partition("=")[2]

    def request(self, path, body=None, headers=None, **query):
        """The status and the text of the answer."""
        link = HTTPConnection("127.0.0.1", self.port)
        address = f"{path}?{urlencode({'token': self.token} | query)}"
        headers = {"Content-Type": "application/json"} | (headers or {})
        link.request("GET" if body is None else "POST", address, body and json.dumps(body), headers)
        answer = link.getresponse()
        return answer.status, answer.read().decode()

    def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
            self.process.communicate()
        return self.process.returncode


class Reviewer:
    """Takes steps on one word at a desk, with no server in between."""

    def __init__(self, model, lemma):
        self.desk, self.lemma = Desk(Path(model), None, None), lemma
        self.origin = self.desk.overview()[1]["origin"]

    @property
    def word(self):
        return self.desk.show(self.lemma, None, None)

    @property
    def tags(self):
        """Each line's sense by its text. A rejected line has None."""
        word = self.word
        names = [*(sense["name"] for sense in word["senses"]), None]
        return {"".join(x[1:4]): names[t] for x, t in zip(word["lines"], word["tags"], strict=True)}

    def line(self, part):
        return next(line[0] for line in self.word["lines"] if part in "".join(line[1:4]))

    def do(self, action, sense="", value="", lines=(), **more):
        lines = [{"id": self.line(part), "sense": sense} for part in lines]
        step = {
            "key": uuid4().hex,
            "action": action,
            "sense": sense,
            "value": value,
            "lines": lines,
        }
        self.send(step | more)
        return step["key"]

    def send(self, step):
        self.desk.take(read_page_step({"word": self.lemma} | step), self.origin)

    def turn(self, key, turn):
        self.send({"key": key, "turn": turn})


def decisions(model, lemma):
    """What a model's workbench has of a word: its senses, decided lines and stars."""
    with (bench := Workbench.open(Path(f"{model}.workbench"))).transaction(writing=False):
        word = bench.word(lemma)
        labels = {
            f"{context:016x}": label.sense and word.with_id(label.sense).name
            for context, label in bench.log.labels(lemma).items()
        }
        stars = {f"{context:016x}" for context in bench.log.stars(lemma)}
    return [(sense.id, sense.name, sense.gloss) for sense in word.senses], labels, stars
