"""Reports in headless Firefox: the downloads and the dark theme.

Usage: firefox.py BINARY RESULTS, where RESULTS is the folder of the default sweep.
"""

import base64
import json
import os
import shutil
import struct
import subprocess
import sys
import xml.etree.ElementTree as xml
from contextlib import contextmanager
from pathlib import Path

from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from page.reports import ACCENTED, DEFAULT, SCRATCH, records, swept

PROFILE, DOWNLOADS = Path(SCRATCH.name) / "profile", Path(SCRATCH.name) / "downloads"
PREFERENCES = {
    "marionette.port": 0,
    "ui.systemUsesDarkTheme": 1,
    "layout.css.prefers-color-scheme.content-override": 0,
    "browser.download.folderList": 2,
    "browser.download.dir": str(DOWNLOADS),
    "browser.download.alwaysOpenPanel": False,
    # No name is looked up, and the services that would go online are off.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}

# The least and the greatest red in a PNG, and the red of its first pixel.
REDS = """
const [data, done] = arguments, image = new Image();
image.onload = () => {
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const reds = context.getImageData(0, 0, image.width, image.height).data.filter((_, place) => place % 4 === 0);
    done([reds.reduce((a, b) => Math.min(a, b)), reds.reduce((a, b) => Math.max(a, b)), reds[5 * image.width + 5]]);
};
image.src = "data:image/png;base64," + data;
"""


def until(condition):
    return Wait(None, timeout=60, interval=0.05).until(lambda _: condition())


@contextmanager
def firefox():
    program = shutil.which("firefox-esr") or shutil.which("firefox") or sys.exit("firefox is not on the PATH")
    PROFILE.mkdir()
    DOWNLOADS.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (PROFILE / "user.js").write_text("".join(lines))
    # With this variable, Firefox stops rather than connect to another computer.
    environment = {**os.environ, "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "HOME": SCRATCH.name}
    arguments = [program, "--headless", "--marionette", "--no-remote", "--profile", PROFILE]
    log = Path(SCRATCH.name) / "firefox.log"
    with log.open("w") as output:
        process = subprocess.Popen(arguments, env=environment, stdout=output, stderr=output)
    try:
        port = PROFILE / "MarionetteActivePort"
        driver = Marionette(port=int(until(lambda: port.exists() and port.read_text())))
        driver.start_session()
        driver.set_window_rect(width=1280, height=900)
        yield driver
        driver.delete_session()
    except Exception:
        print(log.read_text(), file=sys.stderr)
        raise
    finally:
        process.terminate()
        process.wait()


def visit(driver, results):
    driver.navigate((results / "report.html").as_uri())
    until(lambda: driver.find_elements(By.CSS_SELECTOR, "body[data-ready]"))


def press(driver, text):
    driver.find_element(By.XPATH, f"//button[. = '{text}']").click()


def saved(driver, button, name):
    press(driver, button)
    file = DOWNLOADS / name
    until(lambda: file.exists() and file.stat().st_size and not list(DOWNLOADS.glob("*.part")))
    content = file.read_bytes()
    file.unlink()
    return content


def reds(driver, png):
    return driver.execute_async_script(REDS, [base64.b64encode(png).decode()], sandbox=None)


def downloads_hold_what_is_shown(driver):
    visit(driver, swept("accents"))
    driver.find_element(By.CSS_SELECTOR, '.large [data-legend="2"] text').click()
    texts = set(xml.fromstring(saved(driver, "SVG", "01-mean-by-size.svg")).itertext())
    assert texts & set(ACCENTED) == set(ACCENTED[:2]), texts
    png = saved(driver, "PNG", "01-mean-by-size.png")
    assert struct.unpack(">I", png[16:20]) == (2126,)
    darkest, _, paper = reds(driver, png)
    assert darkest < 60 and paper == 255, "a saved plot is ink on white in either theme"
    for button, name, cases in [("CSV", "01-mean-by-size.csv", ACCENTED[:2]), ("Save as CSV", "table.csv", ACCENTED)]:
        content = saved(driver, button, name)
        assert content.startswith(b"\xef\xbb\xbf") and {row["case"] for row in records(content)} == set(cases)


def the_dark_theme_covers_the_page_and_its_plots(driver):
    visit(driver, DEFAULT)
    for theme, paper in [("Light theme", 26), ("Dark theme", 255)]:
        for part in ["h1", ".large svg", "#cells td"]:
            picture = driver.screenshot(driver.find_element(By.CSS_SELECTOR, part), format="binary", full=False)
            darkest, lightest, corner = reds(driver, picture)
            assert abs(corner - paper) < 3 and lightest - darkest > 150, (part, darkest, lightest, corner)
        tip = driver.find_element(By.CSS_SELECTOR, ".tip")
        assert tip.value_of_css_property("background-color") == f"rgb({paper}, {paper}, {paper})"
        press(driver, theme)


if __name__ == "__main__":
    with firefox() as driver:
        for test in [downloads_hold_what_is_shown, the_dark_theme_covers_the_page_and_its_plots]:
            test(driver)
            print(f"{test.__name__}: ok")
