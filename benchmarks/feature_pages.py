"""A feature's clicks in Chromium, timed by the page itself."""

from tests.support.browser import BUSY, Visitor

# Adds up the time in which the page is busy, and finds the longest spell without a progress bar.
WATCH = """busy => {
    const clock = window.clock = {busy: 0, silent: 0};
    let last = performance.now(), spell = 0;
    setInterval(() => {
        const step = performance.now() - last;
        last += step;
        const isBusy = clock.downloading || document.querySelector(busy);
        const told = document.querySelector(
            '.stProgress, .stSpinner, button[aria-busy], button [data-testid="stSpinnerIcon"]'
        );
        spell = isBusy && !told ? spell + step : 0;
        clock.busy += isBusy ? step : 0;
        clock.silent = Math.max(clock.silent, spell);
    }, 20);
}"""
UPLOAD_BOXES = {
    "study.toml": "Study file",
    "answers.csv": "Activity log",
    "model.onnx": "Model file",
    "saved.json": "Model",
    "students.csv": "New students",
}


def through_page(browser, address, feature, folder):
    """Return the seconds of waiting from the upload on, and the longest wait without progress."""
    visitor = Visitor(browser, address, 1366, 768)
    visitor.page.set_default_timeout(600_000)
    visitor.open()
    visitor.page.evaluate(WATCH, BUSY)
    add_file(visitor, folder / "study.toml")
    visitor.upload(folder / feature.table)
    for click in feature.page:
        kind, name = click.split(": ")
        if kind == "link":
            visitor.go(name)
        elif kind == "radio":
            visitor.tick(name)
        elif kind == "file":
            add_file(visitor, folder / name)
        elif kind == "download":
            download(visitor, name)
        else:
            visitor.click(name, role=kind)
    assert not visitor.errors, (feature.name, visitor.errors)
    clock = visitor.page.evaluate("window.clock")
    visitor.page.close()
    return clock["busy"] / 1000, clock["silent"] / 1000


def add_file(visitor, path):
    box = visitor.main.get_by_test_id("stFileUploader").filter(has_text=UPLOAD_BOXES[path.name])
    field = box.locator("input").element_handle()
    field.set_input_files(path)
    visitor.page.wait_for_function("field => !field.isConnected", arg=field)
    visitor.settle()


def download(visitor, name):
    """Streamlit is not busy while a file is made, so the page's clock is told of it."""
    button = visitor.page.get_by_role("button", name=name)
    button.scroll_into_view_if_needed()
    visitor.page.evaluate("clock.downloading = true")
    with visitor.page.expect_download():
        button.click()
    visitor.page.evaluate("clock.downloading = false")
