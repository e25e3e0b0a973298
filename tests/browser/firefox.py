"""Starting the Firefox on PATH. Playwright drives a stock Firefox by WebDriver BiDi."""

import shutil

QUIET = {
    "app.normandy.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # the tests' servers have numeric addresses
    "network.proxy.type": 0,
    "toolkit.telemetry.enabled": False,
}


def find_firefox():
    return next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)


def launch_firefox(playwright):
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=find_firefox(), firefox_user_prefs=QUIET
    )
