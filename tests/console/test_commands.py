import re
import socket
import subprocess
import sys

import httpx
import pytest

from roadtriage_cli.main import main


def status(url, token):
    return httpx.get(f"{url}/api/v1/keys", headers={"Authorization": f"Bearer {token}"}, trust_env=False).status_code


def test_the_first_start_prints_a_way_in_and_a_lost_key_can_be_replaced(tmp_path, capsys):
    folder = ["--data-dir", str(tmp_path / "data")]
    command = [sys.executable, "-m", "roadtriage_cli", "serve", "--port", "0", *folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(line for line in process.stdout if line.startswith("Sign in"))
            url, token = re.search(r"(http://127\.0\.0\.1:\d+)/sign-in#(\S+)", link).groups()
            assert status(url, token) == 200
            assert main(["serve", "--port", "0", *folder]) == 1
            assert "Another server is using" in capsys.readouterr().err
            for scope, expected in [([], 200), (["--scope", "read"], 403)]:
                assert main(["key", *scope, *folder]) == 0
                assert status(url, capsys.readouterr().out.strip()) == expected
        finally:
            process.terminate()
        assert process.wait(60) == 0


def test_a_busy_port_is_named_and_uses_up_no_first_key(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port), "--data-dir", str(tmp_path)]) == 1
    printed = capsys.readouterr()
    assert (printed.out, f"port {port}: Address already in use" in printed.err) == ("", True)


@pytest.mark.parametrize(("arguments", "cause"), [(["key"], "no data folder"), (["serve"], "Cannot use")])
def test_an_unusable_data_folder_is_named(tmp_path, capsys, arguments, cause):
    (tmp_path / "file").touch()
    assert main([*arguments, "--data-dir", str(tmp_path / "file")]) == 1
    assert cause in capsys.readouterr().err
