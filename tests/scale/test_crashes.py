"""A photo that kills each process that examines it becomes a dead letter, and the others get through."""

import subprocess
import sys
from contextlib import closing

import pytest

from roadtriage_cli.settings import Settings
from roadtriage_core.bus import dead_letters
from roadtriage_core.context import open_context
from tests.scale.work import send, unfinished

WORKER = """
import os, sys
from roadtriage_core.bus import crashes
from roadtriage_core.context import open_context
from roadtriage_cli.settings import Settings
from roadtriage_core.bus.worker import Workers
from tests.scale.work import Scripted, unfinished

crashes.MAX_CRASHES = 2
context = open_context(Settings(data_dir=sys.argv[1], nats_url=sys.argv[2] or None, ack_wait_s=1))
workers = Workers([Scripted(lambda name: name == "deadly" and os._exit(9))], context.database, context.bus, 0)
while not all(task.dead for task in unfinished(context)):
    workers.step(0.1)
context.close()
"""


@pytest.mark.parametrize("bus", ["local", "nats"])
def test_a_deadly_photo_ends_as_a_dead_letter(request, tmp_path, bus):
    url = request.getfixturevalue("nats").url if bus == "nats" else None
    with closing(open_context(Settings(data_dir=tmp_path, nats_url=url, ack_wait_s=1))) as context:
        send(context, "before", "deadly", "after")
        codes = []
        while 0 not in codes and len(codes) < 6:
            command = [sys.executable, "-c", WORKER, tmp_path, url or ""]
            codes.append(subprocess.run(command, cwd=request.config.rootpath, timeout=120).returncode)

        # NATS knows a first delivery, which is not watched.
        assert codes == ([9, 9, 9, 0] if url else [9, 9, 0])
        assert len(unfinished(context)) == 1
        [letter] = dead_letters.letters(context)
        assert letter.event.subject == "deadly"
        assert "ended 2 times in a row" in letter.error
