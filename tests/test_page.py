"""The review page in Chromium and in Firefox: against the real server, and as one file."""

import json
import random
import signal
from pathlib import Path

import pytest
import spacy

pytest.importorskip("selenium")
from selenium.webdriver import ActionChains, Keys

from browsing import Page, start_browser
from helpers import (
    CITY,
    CORPUS,
    HAIL,
    LABELS,
    RECORDS,
    ROOT,
    UNSEEN,
    copy_model,
    labelled,
    sense,
    snapshot,
    write_jsonl,
)
from reviewing import Served, decisions

GOLD = {record["text"]: record["spans"][0]["label"] for record in RECORDS}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    driver = start_browser(request.param, downloads := tmp_path_factory.mktemp("downloads"))
    yield Page(driver, downloads)
    driver.quit()


@pytest.fixture
def page(browser):
    browser.driver.set_window_size(1360, 900)
    yield browser
    faults = browser.faults
    browser.driver.execute_script("localStorage.clear()")
    browser.driver.get("about:blank")
    assert faults == []


@pytest.fixture
def serve(cli):
    """Starts servers, and stops them after the test."""
    servers = []
    yield lambda *arguments: servers.append(Served(*arguments)) or servers[-1]
    for server in servers:
        server.stop()


@pytest.fixture
def report(cli):
    def write(*arguments):
        cli("report", *arguments, "-o", "page.html")
        return Path("page.html").resolve().as_uri()

    return write


@pytest.fixture(params=["live", "file"])
def address(request, model, serve, report):
    return serve("m").address if request.param == "live" else report("m")


def hand_in(page, cli):
    """Bring the workbench and the model up to date with the page."""
    is_live = page.driver.current_url.startswith("http")
    labels = [] if is_live else ["--labels", page.save("review.jsonl")]
    cli("train", "--from", "m", *labels, "-o", "m")


@pytest.mark.parametrize("is_live", [True, False])
def test_one_key_takes_a_suggested_gloss(page, cli, serve, report, is_live):
    copy_model(ROOT / "tests/format_5/model", "m")
    page.open(serve("m").address if is_live else report("m"))
    assert page.texts("#words b") == ["grad"]  # the wordnet's other words have no lines
    assert "Missing" in page.text("article .badge")
    assert page.texts(".suggestion")[0].startswith("Suggestion: oluja")
    page.press("t")
    assert not page.texts(".suggestion") and "violent weather" in page.text("#senses")
    page.press("u")
    assert page.texts(".suggestion")
    page.press("y")
    hand_in(page, cli)
    assert spacy.load("m")(HAIL)[2]._.sense_ili == "i4"


def test_a_whole_review_by_keyboard(page, cli, address):
    page.open(address, "rak").press("/", "gra", Keys.ENTER)
    page.until(lambda: page.text("#lemma") == "grad" and "grad#1" in page.text(".choices"))
    page.press("r")
    page.enter("1", "naselje")
    page.press("r")
    page.enter("2", "naselje")
    assert page.text("#fault") == "Another sense has that name."
    page.press(Keys.BACKSPACE * 7, "tuča", Keys.ENTER, "d")
    page.enter("tuca", "zrna leda")
    asked = []
    for _ in range(9):
        asked.append(page.text("blockquote"))
        page.press("1" if GOLD[asked[-1]] == "naselje" else "2")
    assert len(set(asked)) == 9
    assert page.reload().text("#standing b") == "9 answers."
    assert ("would hardly help" in page.text("#standing")) == address.startswith("http")
    hand_in(page, cli)
    nlp = spacy.load("m")
    assert (sense(nlp, CITY), nlp(HAIL)[2]._.sense_gloss) == ("naselje", "zrna leda")
    assert [sense(nlp, text) for text in asked] == list(map(GOLD.get, asked))


def test_undo_takes_back_the_last_step_and_nothing_else(page, address):
    start = page.open(address).state()
    first = page.text("#whole")
    page.press(Keys.ENTER, "u")
    assert (page.state(), page.text("#whole")) == (start, first)
    page.press("y", Keys.DOWN, Keys.ENTER)
    reviewed = page.state()
    page.press("g")
    page.enter("2", "1")
    assert set(page.state()[1].values()) == {"grad#1"}
    page.press("u")
    assert page.state() == reviewed != start
    page.press("n")
    page.enter("utvrda")
    page.press("3")
    added = page.state()
    page.press("u", "u")
    assert page.reload().state() == reviewed
    page.press("y", "y")
    assert page.state() == added
    page.press("h")
    assert [deed.split(";")[0] for deed in page.texts("#steps .deed")[:3]] == [
        "1 line → utvrda",
        "added utvrda",
        "merged grad#2 into grad#1",
    ]
    assert page.texts("#steps .undone .deed") == ["merged grad#2 into grad#1"]


def test_a_double_click_decides_one_line(page, address):
    ActionChains(page.open(address).driver).double_click(page.find(".choice.likely")).perform()
    page.press("c")
    ActionChains(page.driver).double_click(page.find("#lines li:not(.decided) .tick")).perform()
    assert len(page.state()[1]) == 2


def test_the_keyboard_reaches_a_tenth_sense_and_keeps_its_place(page, address):
    page.open(address).press("c")
    for name in "abcdefgh":
        page.press("n")
        page.enter(name)
    line = page.text("#whole")
    page.press("m", Keys.ESCAPE, "r", Keys.ENTER, Keys.ESCAPE)
    assert page.text("#whole") == line
    page.press("m")
    page.enter("10")
    assert list(page.state()[1].values()).count("h") == 2
    page.press("r")
    page.enter("a", "z")
    page.press("r")
    page.enter("b", "a")  # a name that another sense had
    page.press("n")
    page.enter("b")
    assert [name for _, name, _ in page.state()[0]][2:] == [*"zacdefghb"]


def test_two_tabs_on_one_word(page, cli, address):
    driver = page.open(address).driver
    first = driver.current_window_handle
    page.press("r", "2", Keys.ENTER, "tuča")  # and leave the dialog open
    driver.switch_to.new_window("tab")
    page.open(address).press(Keys.ENTER, Keys.ENTER, "g")
    page.enter("2", "1")
    second = driver.current_window_handle
    driver.switch_to.window(first)
    page.press(Keys.ENTER, "c", Keys.END, "s")
    page.until(lambda: len(page.state()[1]) == 2)
    state = page.state()
    assert state[0] == [("grad#1", "tuča", "")]
    driver.switch_to.window(second)
    page.until(lambda: page.state() == state)
    driver.close()
    driver.switch_to.window(first)
    hand_in(page, cli)
    assert decisions("m", "grad") == state


def random_step(page, rng):
    """Returns the keys of a random step, undo or redo."""
    name, enter = rng.choice(["led", "kuća", "zid", "more"]), Keys.ENTER
    count = len(page.texts("article[data-sense]"))
    any_sense = str(rng.randint(1, min(count, 9)))
    select = [Keys.SPACE, Keys.DOWN, Keys.SPACE] * (rng.random() < 0.3)
    steps = [[enter], [any_sense], [any_sense], ["s"], [Keys.DELETE], ["n", name, enter]]
    steps = [[*select, *keys] for keys in [*steps, ["x", rng.choice("123"), enter]]]
    steps += [[key, any_sense, enter, name, enter] for key in "rd"]
    steps += [["g", any_sense, enter, enter]] * (count > 1)
    steps += [["u"], ["u"], ["u", "u"], ["y"], ["u", "u", "y"]]
    return [Keys.HOME + Keys.DOWN * rng.randrange(6), *rng.choice(steps), Keys.ESCAPE]


def test_random_steps_leave_the_page_and_the_workbench_alike(page, cli, address):
    rng = random.Random(page.driver.name + address[:4])
    page.open(address).press("c", Keys.ENTER)
    for _ in range(4):
        for _ in range(12):
            page.press(*random_step(page, rng))
        state = page.state()
        hand_in(page, cli)
        assert decisions("m", "grad") == state == page.reload().state()
    assert len(state[1]) > 1


def test_a_killed_server_loses_nothing(page, cli, model, serve):
    server = serve("m")
    page.open(server.address).press(Keys.ENTER)
    assert page.text("#saved") == "Saved"
    server.stop(signal.SIGKILL)
    assert len(decisions("m", "grad")[1]) == 1
    page.press(Keys.ENTER, "n")
    page.enter("utvrda")
    assert page.text("#saved") == "2 steps not saved"
    assert "The server has stopped" in page.text("#trouble")
    state = page.state()
    cli("train", "--from", "m", "--labels", page.save("r.jsonl", "#trouble button"), "-o", "copy")
    assert decisions("copy", "grad") == state
    server = serve("m", server.port)
    page.until(lambda: "started again" in page.text("#trouble"))
    page.open(server.address).until(lambda: page.text("#saved") == "Saved")
    assert decisions("m", "grad") == state == page.state()
    assert server.stop() == 0
    assert "utvrda" in spacy.load("m").get_pipe("wsd_em").labels


def test_a_refit_shows_what_moved_and_shifts_no_line(page, cli, serve):
    cli("train", CORPUS, "--words", "grad:1", "-o", "m")
    page.open(serve("m").address).press(Keys.ENTER, "c")
    order = page.texts("#lines .right")
    page.press(Keys.DOWN, "n")
    page.enter("drugo")
    assert page.texts("#lines .right") == order
    assert page.find("#lines .cursor").get_attribute("id") == "line-2"
    moved = len(page.texts("#lines .moved"))
    assert f"{moved} other lines moved to drugo" in page.text("#news")
    assert page.texts(".share")[1] == f"{round(100 * (moved + 1) / len(order))}%"
    page.press("v")
    assert len(page.texts("#lines li")) == moved
    page.press("p")
    page.enter("1")
    assert page.texts("article h3") == ["grad#1", "drugo", "grad#2"]


def test_the_work_outlasts_a_new_page_and_applies_once(page, cli, model, report):
    page.open(report("m")).press(Keys.ENTER, "x", "3", Keys.ENTER, "p")
    page.enter("1")
    labels = page.state()[1]
    cli("rename", "m", "rak#1", "bolest")
    assert page.open(report("m")).state()[1] == labels
    hand_in(page, cli)
    before = snapshot()
    cli("train", "--from", "m", "--labels", "review.jsonl", "-o", "m")
    assert snapshot() == before
    page.driver.execute_script("localStorage.clear()")
    assert page.open(report("m")).state() == decisions("m", "grad")
    assert (len(page.state()[0]), page.state()[1]) == (3, labels)
    cli("train", CORPUS, "--words", "grad:2", "-o", "other")
    refusal = cli("train", "--from", "other", "--labels", "review.jsonl", "-o", "other", fails=True)
    assert "review of another model" in refusal


def test_lines_of_other_text_join_the_workbench(page, cli, model, report):
    page.open(report("m", UNSEEN)).press("c", "n")
    page.enter("utvrda")
    page.press("x", "3", Keys.ENTER)
    hand_in(page, cli)
    added, rejected = map(json.loads, Path("review.jsonl").read_text("utf-8").splitlines())
    nlp = spacy.load("m")
    assert sense(nlp, added["text"]) == added["spans"][0]["label"] == "utvrda"
    assert not any(token._.sense for token in nlp(rejected["text"]))
    assert "Wrote 2 labels" in cli("export", "m", "--labels", "-o", "l.jsonl")


def test_search_filters_orders_and_selection(page, cli, report):
    lines = [{"text": f"{text} {'ab' * n}", "year": n} for text in GOLD for n in range(5)]
    lines = [line | {"text": line["text"].replace(". ", " ")} for line in lines]
    cli("train", write_jsonl("c.jsonl", lines), "--words", "grad:2", "-o", "m")
    page.open(report("m")).press("c", Keys.END)
    total = len(page.texts("#lines li"))
    assert total > 100
    assert page.text(".count") == f"{total} lines"
    page.press("f", "VELICINE oraha", Keys.ENTER)
    assert page.text(".count") == f"5 of {total} lines"
    page.choose("field", "year")
    page.choose("value", "3")
    assert page.text("#whole").endswith("year: 3")
    page.choose("value", "Any value")
    page.press("a", "n")
    page.enter("orah")
    page.press("f", Keys.END + Keys.BACKSPACE * 20, Keys.ENTER)
    for name, option, any_option in (
        ("sense", "orah", "Any sense"),
        ("state", "Decided", "Any state"),
    ):
        page.choose(name, option)
        assert page.texts("#lines .chip") == ["orah"] * 5
        page.choose(name, any_option)
    page.choose("form", next(text for text in page.texts("#form option") if "gradom" in text))
    assert set(page.texts("#lines .right b")) == {"gradom"}
    page.choose("form", "Any form")
    page.choose("order", "By right context")
    after = [text.split()[1][0].lower() for text in page.texts("#lines .right") if " " in text]
    plain = [letter for letter in after if letter.isascii()]
    assert plain == sorted(plain)
    page.choose("order", "Most doubtful first")
    sure = [int(text[:-1]) for text in page.texts("#lines .prob") if text]
    assert sure == sorted(sure)


def test_gold_scores_and_a_narrow_screen(page, model, report):
    page.open(report("m", "--gold", LABELS))
    assert len(page.texts("#scores td")) == 4
    assert "gold labels for this word, the model has" in page.text("#scores")
    page.driver.set_window_size(500, 800)
    for mode in "qch":
        page.press(mode)
        assert page.driver.execute_script("return document.body.scrollWidth <= innerWidth")


def test_markup_stays_text_and_offsets_survive_emoji(page, cli, report, serve):
    markup = "</script><img src=x onerror=alert(1)><!--"
    records = [
        labelled(f"🙂 {markup} grad {{{{ 7 * 7 }}}}", "grad", markup)
        | {"id": markup, markup: markup},
        labelled("Pada grad", "grad", "__proto__"),
    ]
    cli("train", "--labels", write_jsonl("l.jsonl", records), "-o", "<b>model")
    for address in (serve("<b>model").address, report("<b>model", "--gold", "l.jsonl")):
        page.open(address).press("h", "f", "7 * 7", Keys.ENTER, "s")
        assert page.texts("article h3") == [markup, "__proto__"]
        assert (page.text("#title"), page.texts("img")) == ("<b>model", [])
    record = json.loads(page.save("r.jsonl").read_text("utf-8"))
    [span] = record["spans"]
    assert record["text"][span["start"] : span["end"]] == "grad"


def open_entry(page, address, word):
    page.open(address, word).press("e")
    page.until(lambda: page.texts(".examples li"))


def test_the_entry_is_that_of_the_command_and_a_star_comes_first(page, cli, address):
    open_entry(page, address, "rak")
    printed = cli("senses", "m", "rak").replace("[", "").replace("]", "")
    sentences = [text.rpartition(" ")[0] for text in page.texts(".examples .sentence")]
    places = list(map(printed.index, sentences))
    assert len(places) == 10 and places == sorted(places)
    assert all(f"{text} (" in printed for text in page.texts(".collocation, .phrase"))
    page.press(Keys.DOWN, Keys.DOWN, "s")
    assert page.texts(".examples .sentence")[0].startswith(f"★ {sentences[2]}")


def test_one_key_makes_a_suggested_phrase_a_target(page, cli, address):
    open_entry(page, address, "rak")
    page.press(Keys.RIGHT)
    phrase, text = page.text(".cursor .phrase"), page.texts(".cursor .sentence")[0]
    page.press("i", "u")
    assert phrase not in page.texts("#words b") and not page.texts("#phrases .badge")
    page.press("y")
    assert (phrase in page.texts("#words b")) != bool(page.texts("#phrases .badge"))
    hand_in(page, cli)
    assert f"{phrase}#1" in [token._.sense for token in spacy.load("m")(text)]
    assert cli("senses", "m", phrase).count("corpus.txt") == 3
