import pytest

from gridlab.render import keys
from gridlab.render.prose import blocks_of


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(keys, "is_mac", lambda: True)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Ctrl+Z undoes, and Ctrl+Shift+Z redoes.", "⌘Z undoes, and ⇧⌘Z redoes."),
        ("Give up (Ctrl+.)", "Give up (⌘.)"),
        ("Press Page Down, or the End key.", "Press ⌘↓, or ⌘→."),
        ("Ctrl+M, Ctrl+Enter, Alt+arrows", "⇧⌘M, ⌘↩, ⌥ arrows"),
        ("Ctrl+Shift+Page Up, Ctrl+→", "⇧⌘↑, ⌘→"),
        ("Backspace, or the Delete key. Delete it.", "⌫, or ⌘⌫. Delete it."),
        ("The F2 key renames it.", "⌘I renames it."),
        ("From Home, walk to the End by F5.", "From Home, walk to the End by F5."),
    ],
)
def test_a_mac_sees_its_own_keys(mac, written, shown):
    assert keys.native_keys(written) == blocks_of(written)[0].text == shown


def test_other_systems_see_the_text_as_written(monkeypatch):
    monkeypatch.setattr(keys, "is_mac", lambda: False)
    assert keys.native_keys("Ctrl+Z, the End key") == "Ctrl+Z, the End key"
    assert keys.with_second_key("End") == ["End", "Ctrl+Right"]


def test_a_mac_lists_the_key_that_it_has_first(mac):
    assert keys.with_second_key("End") == ["Ctrl+Right", "End"]
