import subprocess
import sys
from pathlib import Path

from llm_triage.cli.commands import user
from llm_triage.db.accounts.accounts import password_hash
from llm_triage.workflows.accounts import signing_in


def test_accounts_take_their_password_from_standard_input(cli, sqlite_project):
    cli("user", "add", "reviewer-a", input="correct horse \r\n")
    assert signing_in.sign_in(sqlite_project, "reviewer-a", "correct horse ", "127.0.0.1")
    with sqlite_project.database.read() as connection:
        assert password_hash(connection, "reviewer-a").startswith("$argon2id$")
    cli("user", "role", "reviewer-a", "viewer")
    cli("user", "revoke", "reviewer-a")
    assert cli("user", "list").stdout.splitlines()[1].split()[:3] == ["reviewer-a", "Viewer", "Revoked"]


def test_passwords_that_differ_are_asked_for_again(monkeypatch, capsys):
    typed = iter(["one", "two", "three", "three"])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(user.typer, "prompt", lambda *_, **__: next(typed))
    assert user._new_password() == "three"
    assert "differ" in capsys.readouterr().err


def test_serve_refuses_other_addresses_without_accounts(cli):
    refused = cli("serve", "--host", "0.0.0.0", "--no-browser", check=False)
    assert refused.returncode and "llm-triage user add" in refused.stderr


def test_streamlit_run_refuses_them_too(tmp_path, monkeypatch):
    monkeypatch.setenv("LLM_TRIAGE_DB", str(tmp_path / "triage.db"))
    script = Path(__file__).parents[2] / "dashboard/app.py"
    command = [sys.executable, "-m", "streamlit", "run", script, "--server.address=0.0.0.0", "--server.port=0"]
    refused = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert refused.returncode and "llm-triage user add" in refused.stderr and "Traceback" not in refused.stderr
    assert "external" not in (refused.stdout + refused.stderr).lower()
