"""The console in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tools import browser, hostile_node, invented_fleet
from tools.server_rig import Node
from trueup.operations.local_fleet import LocalFleet

expect.set_options(timeout=90_000)

# Between them, these have every style.
UNLIKE_PAGES = [
    "overview",
    "node",
    "catalog-class",
    "report",
    "plan",
    "rollouts",
    "rollout-halted",
    "job",
    "abort",
]

# Each piece of text whose contrast with what lies behind it is below WCAG's 4.5.
FAINT_TEXT = """() => {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (colours) => {
    for (const colour of colours) { pixel.fillStyle = colour; pixel.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (it) => it ? [...behind(it.parentElement), getComputedStyle(it).backgroundColor] : [];
  return [...document.querySelectorAll("body *:not(svg *)")].filter((it) => {
    if (![...it.childNodes].some((child) => child.nodeType === 3 && child.data.trim())) return false;
    const ratio = luminance(behind(it)) / luminance([getComputedStyle(it).color]);
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((it) => it.outerHTML);
}"""


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    root = tmp_path_factory.mktemp("console")
    with LocalFleet(root) as processes:
        yield invented_fleet.start(processes, root, size=24, runs=2)


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as running:
        yield running


@pytest.fixture
def complaints():
    """Script errors, dialogs, and breaches of the content security policy."""
    heard = []
    yield heard
    assert heard == []


@pytest.fixture
def page(chromium, fleet, complaints):
    opened = browser.open_console(chromium, fleet.server)
    opened.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    opened.on("pageerror", complaints.append)
    opened.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    opened.set_default_timeout(90_000)
    opened.clock.install()
    opened.goto(fleet.server.console_link())
    expect(opened).to_have_url(re.compile("/login$"))  # the secret has left the address bar
    opened.get_by_role("button", name="Sign in").click()
    expect(opened.get_by_role("heading", name="Overview")).to_be_visible()
    yield opened
    opened.context.close()


def test_pages_are_legible_in_light_and_dark_and_fit_a_phone(page, fleet):
    page.set_viewport_size({"width": 375, "height": 700})
    for name in UNLIKE_PAGES:
        assert page.goto(fleet.pages[name]).status == 200
        assert page.evaluate("document.documentElement.scrollWidth") == 375, name
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(FAINT_TEXT) == [], (name, scheme)


def test_what_a_node_sends_stays_text(page, fleet):
    for address in hostile_node.add(fleet):
        page.goto(address)
        assert page.locator("#hostile, body script, main img").count() == 0, address
        typed = "".join(field.input_value() for field in page.locator("[data-search]").all())
        assert "</title></pre></svg><img" in page.locator("main").text_content() + typed, address
    page.goto("/drift")
    with page.expect_request_finished():
        page.clock.run_for(10_000)
    expect(page.locator(".diff .added").first).to_have_text(f"+{hostile_node.TEXT}")


def test_the_policy_stops_markup_that_gets_in_all_the_same(page, complaints):
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate("document.body.setAttribute('style', 'display: none')")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    assert page.evaluate("document.cookie") == ""
    page.goto("/groups")
    complaints.clear()


def test_a_keyboard_is_enough_to_search_and_to_sign(page, fleet):
    press = page.keyboard.press
    press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    press("Enter")
    press("Tab")
    expect(page.locator(".tile").first).to_be_focused()
    expect(page.locator(".tile").first).to_have_css("outline-style", "solid")
    press("/")
    page.keyboard.type("group:db os.name=*")
    press("Enter")
    expect(page.locator("tbody tr")).to_have_count(3)

    node = Node(fleet.server, "keyboard.example.com")
    node.submit()
    page.goto("/certificates")
    press("/")
    page.keyboard.type("keyboard")
    with page.expect_navigation():
        press("Enter")
    tab_to(page, "Sign…")
    with page.expect_navigation():
        press("Enter")
    assert not node.collect()
    tab_to(page, "Sign")
    press("Enter")
    expect(page.get_by_role("status")).to_have_text("The certificate is signed.")
    assert node.collect()


def tab_to(page, text):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == text:
            return
    pytest.fail(f"the keyboard does not reach {text}")


def test_the_graph_leads_from_a_module_to_the_resource_that_failed(page, fleet):
    page.goto(fleet.pages["catalog"])
    for expected in ("Module[Nginx]", "Class[Nginx::Service]", "Service[nginx]"):
        page.locator(".box.bad", has_text=expected).click()
        expect(page.locator(".trail [aria-current]")).to_have_text(expected)
    page.locator(".box.changed").hover()
    expect(page.locator(".arrow.lit")).to_have_count(2)


def test_a_wall_keeps_itself_current_and_says_when_it_cannot(page, fleet, complaints):
    def refresh():
        with page.expect_request(lambda request: "x-trueup-refresh" in request.headers):
            page.clock.run_for(10_000)

    page.get_by_role("button", name="light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    failed = page.locator(".tile.bad .figure")
    before = int(failed.text_content())
    page.get_by_text("As a table").click()
    fleet.server.node("late.example.com").report(completed=False)
    refresh()
    expect(failed).to_have_text(str(before + 1))
    expect(page.get_by_text("As a table")).to_be_focused()
    expect(page.locator("#figures table")).to_be_visible()

    page.context.set_offline(True)
    refresh()
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    page.context.set_offline(False)
    refresh()
    expect(page.get_by_text("The server does not answer")).to_be_hidden()
    complaints[:] = [text for text in complaints if "ERR_INTERNET_DISCONNECTED" not in str(text)]

    fleet.server.api("DELETE", "console", "sessions")
    refresh()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_rollout_is_approved_and_aborted(page, fleet):
    page.goto(fleet.pages["rollout-waiting"])
    page.get_by_role("link", name="Approve…").click()
    expect(page.get_by_text("2 nodes would fail")).to_be_visible()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("approved by local user")).to_be_visible()
    page.get_by_role("link", name="Abort…").click()
    page.get_by_label("Why").fill("it breaks the databases")
    page.get_by_role("button", name="Abort rollout").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Dropped")
