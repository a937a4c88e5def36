"""A real MediaWiki on 127.0.0.1, with SQLite and PHP's own server. scripts/install_mediawiki.sh fetches it."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.sax.saxutils import escape

MEDIAWIKI = Path(os.environ.get("MEDIAWIKI", "/usr/local/share/mediawiki"))
_SETTINGS = """
$wgServer = 'http://' . ($_SERVER['HTTP_HOST'] ?? '127.0.0.1');
$wgArticlePath = '/index.php/$1';
$wgPingback = false;
$wgJobRunRate = 0;
wfLoadExtension('Cite', "$IP/extensions-core/Cite/extension.json");
$wgCacheDirectory = __DIR__ . '/cache';
$wgUploadDirectory = __DIR__ . '/images';
"""


def is_installed():
    return bool(shutil.which("php")) and (MEDIAWIKI / "api.php").is_file()


def create(folder, revisions):
    """`revisions` are (title, wikitext, time), with each page's oldest first."""
    folder.mkdir(parents=True)
    place = "--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", "--server=http://127.0.0.1"
    _maintain(folder, "install", *place, "--scriptpath=", "--pass=not-a-secret-here", "Local", "Admin")
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(_SETTINGS)
    pages = "".join(
        f"<page><title>{escape(title)}</title><revision><timestamp>{written}</timestamp><contributor><ip>127.0.0.1</ip>"
        f"</contributor><text>{escape(text)}</text></revision></page>"
        for title, text, written in revisions
    )
    (folder / "pages.xml").write_text(f'<mediawiki version="0.11">{pages}</mediawiki>', "utf-8")
    _maintain(folder, "importDump", folder / "pages.xml")


@contextmanager
def serving(folder):
    """Yields the address of its API. Its log is `requests.log` in the folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = "php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI
    with (
        (folder / "requests.log").open("w") as log,
        subprocess.Popen(command, env=_environment(folder), stdout=log, stderr=log) as php,
    ):
        try:
            while not _is_listening(port):
                assert php.poll() is None, (folder / "requests.log").read_text()
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/api.php"
        finally:
            php.terminate()


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def _maintain(folder, script, *arguments):
    command = "php", MEDIAWIKI / "maintenance" / f"{script}.php", *arguments
    done = subprocess.run(command, env=_environment(folder), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def _environment(folder):
    return os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}
