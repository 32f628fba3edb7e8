"""Each service under the user that docs/nats-users.conf gives it."""

from contextlib import ExitStack, closing

import pytest

from roadtriage.v1.planning_pb2 import PolicySet
from roadtriage_cli.hosting import hosted
from roadtriage_cli.services import BESIDE_CONSOLE, NAMES
from roadtriage_cli.settings import Settings
from roadtriage_core.bus.jetstream import wire
from roadtriage_core.context import Context, open_context
from roadtriage_core.errors import OutageError
from roadtriage_core.web import send as decide
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission
from tests import painted
from tests.scale.work import LIVE, send, unfinished
from tests.servers import ROOT, Nats, wait_for

USERS = ROOT / "docs/nats-users.conf"
CANNOT_CONSUME = '{user: sender, password: x, permissions: {publish: ["$JS.API.STREAM.>", "roadtriage.work.>"]}}'


@pytest.fixture
def connect(tmp_path, running):
    users = USERS.read_text().replace("users = [", f"users = [\n{CANNOT_CONSUME}")
    passwords = "".join(f"{it.upper()}_PASSWORD = x\n" for it in NAMES if it not in BESIDE_CONSOLE)
    (tmp_path / "nats.conf").write_text(passwords + users)
    server = running(Nats("--config", tmp_path / "nats.conf"))

    def as_user(name):
        url = server.url.replace("//", f"//{'console' if name in BESIDE_CONSOLE else name}:x@")
        settings = Settings(data_dir=tmp_path, nats_url=url, ack_wait_s=1, port=0, grpc_port=0, workers=1)
        return running(closing(open_context(settings)))

    as_user.server = server
    return as_user


def test_the_documented_rights_are_enough(connect, monkeypatch):
    monkeypatch.setattr(Context, "model", lambda _, name: painted.PaintModel(name))
    contexts, nats = {name: connect(name) for name in NAMES}, connect.server
    with ExitStack() as running:
        for name, context in contexts.items():
            running.enter_context(hosted(context, [name]))
        Intake(contexts["ingest"]).submit(Submission("test", photo=painted.photo(1), lat=29.7, lon=-95.4))
        decide(contexts["console"], PolicySet(actor="test"))
        wait_for(lambda: not unfinished(contexts["ingest"]) and nats.stream(wire.PUBLIC)["state"]["messages"] >= 2)
        wait_for(lambda: nats.stream(wire.WORK)["state"]["messages"] == 0, "the acknowledgements")
        console = contexts["console"].bus
        assert console.unpublished_s() < 60 and console.undecodable() == []
        console.purge_public_events()
    assert "Violation" not in nats.log.read_text()


def test_readiness_names_a_missing_right(connect):
    context = connect("sender")
    context.bus.check()
    send(context, "a")

    def refusal():
        try:
            assert context.bus.take([LIVE], 0) == []
            context.bus.check()
        except OutageError as error:
            return str(error)

    assert "lacks the right to publish to $js.api.consumer." in wait_for(refusal)
