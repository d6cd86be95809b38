"""The picker and the prompts, with LocalSend devices."""

import subprocess

import pytest
from support import assert_same, make_file, start_receiver
from support.localsend import start_app, start_script
from support.terminal import DOWN, ENTER


def test_a_device_is_picked_and_its_pin_typed(lab, alice, bob, terminal):
    phone, note = lab.host("phone"), make_file(alice.home / "note", 1000)
    start_app(phone, "--pin", "secret")
    start_receiver(bob, "--localsend")
    screen = terminal(alice, "nearsend", note)
    screen.shows("bob")
    screen.shows("Nice Orange.*LocalSend")
    screen.drops("bob.*LocalSend")
    screen.type("nice" + DOWN + ENTER)
    screen.shows("PIN of Nice Orange:")
    screen.type("guess" + ENTER)
    screen.shows("not its PIN")
    screen.type("secret" + ENTER)
    assert screen.wait() == 0 and b"secret" not in screen.output
    assert_same(note, phone.home / "phone/note")


@pytest.mark.parametrize("withdrawal", ["offer.close()", "app.call(host, 'cancel')"])
def test_the_prompt_is_withdrawn_declined_and_accepted(alice, bob, terminal, withdrawal):
    screen = terminal(bob, "nearrecv", "--localsend", "--once", "in")
    screen.shows("LocalSend")
    code = f"""
        offer, files = app.connect(host), {{"0": {{"fileName": "first", "size": 0}}}}
        offer.request("POST", API + "prepare-upload", json.dumps({{"info": app.info, "files": files}}))
        input()
        {withdrawal}
        input()
        assert app.offer(host, [{{"fileName": "second"}}])[0] == 403
        input()
        assert app.upload(host, app.offer(host, [{{"fileName": "third"}}])[1], 0, []) == 200
    """
    script = start_script(alice, bob, code, stdin=subprocess.PIPE)
    screen.shows(r"first(.|\n)*Accept\?")
    assert "always" not in screen.text
    script.write("\n")
    screen.shows("withdrew")
    script.write("\n")
    screen.shows(r"second(.|\n)*Accept\?")
    screen.type("n" + ENTER)
    screen.shows("you said no")
    script.write("\n")
    screen.shows(r"third(.|\n)*Accept\?")
    screen.type("y" + ENTER)
    assert (script.wait(), screen.wait()) == (0, 0)
    assert [path.name for path in (bob.home / "in").iterdir()] == ["third"]
