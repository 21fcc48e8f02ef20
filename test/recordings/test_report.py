"""The survey page, in a real browser with no network."""

import shutil
import signal
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from umpcd_ros.pipeline import Pipeline
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.report.page import open_page

MARKUP = "</script><img src=x onerror=alert(1)><!--$script${frames}"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def show(browser):
    page, faults = browser.new_page(viewport={"width": 1300, "height": 800}, offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))

    def show(path):
        page.goto(path.as_uri())
        page.wait_for_selector("#boat p")
        return page

    yield show
    page.close()
    assert not faults


@pytest.fixture
def page(umpcd, bag, show, tmp_path):
    assert umpcd("report", bag, "-o", tmp_path / "a.html").status == 0
    return show(tmp_path / "a.html")


def on_screen(page, x, y):
    left, top = page.evaluate("([x, y]) => player.chart.toScreen(x, y)", [x, y])
    chart = page.locator("#chart").bounding_box()
    return np.array([chart["x"] + left, chart["y"] + top])


def colours(page, x, y):
    """Rows of red, green and blue: the pixels around a place in the world."""
    pixels = page.evaluate(
        """([x, y]) => {
          const copy = new OffscreenCanvas(7, 7).getContext("2d");
          const [left, top] = player.chart.toScreen(x, y);
          copy.drawImage(player.chart.canvas, 3 - left, 3 - top);
          return [...copy.getImageData(0, 0, 7, 7).data];
        }""",
        [x, y],
    )
    pixels = np.reshape(pixels, (-1, 4))
    return (pixels[:, :3] * pixels[:, 3:] / 255).T


def test_points_and_coloured_boxes_are_drawn_where_they_are(page):
    assert colours(page, 30, 20).max() > 150 > colours(page, 25, 20).max()  # the quay; water
    for object_, is_green in zip(page.evaluate("player.chart.frame.objects"), (1, 0), strict=True):
        (x, y, *_, yaw), reach = object_["box"], object_["envelope"][1] / 2
        red, green, _ = colours(page, x - reach * np.sin(yaw), y + reach * np.cos(yaw))
        assert ((green > red + 50).any(), (red > green + 50).any()) == (is_green, not is_green)
    east, north, own = on_screen(page, 9, 0), on_screen(page, 0, 9), on_screen(page, 0, 0)
    assert east[0] > own[0] and north[1] < own[1]


def test_a_click_on_a_boat_gives_its_figures_and_follows_it(page):
    page.keyboard.press("End")
    expect(page.locator("#clock")).to_have_text("0:03.9 / 0:03.9")
    page.mouse.click(*on_screen(page, -20, 0.3))
    for text in ("small boat", "high uncertainty", "5.0 ± 0.3 × 2.0 ± 0.3 m", "3.0 m/s"):  # noqa: RUF001
        expect(page.locator("#boat")).to_contain_text(text)
    expect(page.locator("#boat")).to_contain_text("21.4 m, 111° to port")
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator("#boat")).to_contain_text("20.2 m, 97° to port")
    page.keyboard.press("Escape")
    expect(page.locator("#boat")).to_contain_text("Click a boat")


def test_encounters_are_listed_by_closest_approach_and_lead_to_it(page):
    rows = page.locator("tbody tr")
    expect(rows.locator("td:nth-child(3)")).to_have_text(["10.0 m", "20.0 m"])
    rows.nth(1).click()
    expect(page.locator("#clock")).to_contain_text("0:02.4 /")
    expect(page.locator("#boat")).to_contain_text("90° to port")
    page.get_by_role("button", name="Closest").click()
    expect(rows.locator("td:nth-child(3)")).to_have_text(["20.0 m", "10.0 m"])


def test_scrub_play_pan_and_zoom(page):
    timeline = page.locator("#timeline")
    timeline.click(position={"x": timeline.bounding_box()["width"] * 0.75, "y": 30})
    expect(page.locator("#clock")).to_contain_text("0:03.0 /")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).to_contain_text("0:03.9 /", timeout=60_000)
    expect(page.locator("#play")).to_have_text("Play")
    held = on_screen(page, 0, 0).round()
    page.mouse.move(*held), page.mouse.down(), page.mouse.move(*(held + 60)), page.mouse.up()
    np.testing.assert_allclose(on_screen(page, 0, 0), held + 60, atol=1.5)
    expect(page.locator("#follow")).to_have_attribute("aria-pressed", "false")
    before = on_screen(page, 10, 0) - on_screen(page, 0, 0)
    page.dispatch_event(
        "#chart", "wheel", {"deltaY": -300, "clientX": held[0] + 60, "clientY": held[1] + 60}
    )
    assert (on_screen(page, 10, 0) - on_screen(page, 0, 0))[0] > 1.5 * before[0]
    np.testing.assert_allclose(on_screen(page, 0, 0), held + 60, atol=3)


def test_markup_in_names_stays_text(umpcd, fitter, passage, show, tmp_path):
    fitter.classes = (MARKUP, MARKUP)
    bag = passage.write(tmp_path / "<b>a.mcap", 10, topic=MARKUP, frame=MARKUP, odom=None)
    umpcd("report", bag, "-o", tmp_path / "a.html")
    page = show(tmp_path / "a.html")
    page.locator("tbody tr").first.click()
    for place in ("#subtitle", "tbody", "#boat"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("h1")).to_have_text("<b>a.mcap")
    assert page.locator("img, b").count() == 0


def test_empty_unreadable_and_interrupted_surveys_say_so(umpcd, fitter, show, tmp_path):
    for name in "0234":
        np.save(tmp_path / f"{name}.npy", np.ones((int(name), 3)))
    (tmp_path / "1.npy").touch()
    fitter.edit = lambda call, found: signal.raise_signal(signal.SIGINT) if call == 3 else found
    umpcd("report", tmp_path, "-o", tmp_path / "a.html")
    page = show(tmp_path / "a.html")
    expect(page.locator("#warnings")).to_contain_text("interrupted")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#status")).to_contain_text("1.npy")


def test_a_long_survey_is_thinned_evenly_and_still_counts_every_sweep(bag, fitter, show, tmp_path):
    recording = open_recording([bag])
    answers = list(Pipeline(fitter).run(recording))
    with open_page(tmp_path / "a.html", "edge", budget=100_000) as survey:
        survey.begin(recording.parts[0])
        for index in range(1001):
            survey.answer(replace(answers[index % 40], arrival=index * 10**8))
    assert (tmp_path / "a.html").stat().st_size < 100_000 * 4 / 3 + 60_000
    survey = show(tmp_path / "a.html").evaluate("survey")
    assert survey["stride"] > 4
    np.testing.assert_allclose(survey["index"]["time"], np.arange(0, 1001, survey["stride"]) / 10)
    assert np.sum(survey["index"]["levels"], axis=0).tolist() == [1001, 0, 1001]
