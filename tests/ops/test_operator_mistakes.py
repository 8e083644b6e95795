"""Slips at the command line that would otherwise cost data or pass unnoticed."""

from tests.web.clients import add_user


def test_a_backup_does_not_take_over_a_folder_that_holds_other_things(store, folioline, tmp_path):
    (folder := tmp_path / "another home").mkdir(mode=0o755)
    (folder / "folioline.toml").write_text("# theirs")
    assert "holds other files" in folioline("backup", folder, check=False).stderr
    assert ((folder / "folioline.toml").read_text(), folder.stat().st_mode & 0o777) == ("# theirs", 0o755)


def test_a_backup_goes_to_a_disk_of_its_own_on_which_the_first_try_was_killed(store, folioline, tmp_path):
    for name in ("lost+found", "derived", ".tmp1"):
        (tmp_path / "disk" / name).mkdir(parents=True)
    folioline("backup", tmp_path / "disk")


def test_a_mistyped_home_is_not_backed_up_as_an_empty_one(folioline, tmp_path):
    done = folioline("--home", tmp_path / "mistyped", "backup", tmp_path / "backup", check=False)
    assert done.returncode and "nothing to back up" in done.stderr
    assert not (tmp_path / "mistyped").exists()


def test_a_restore_that_meets_the_backups_own_database_says_where_to_name_another(store, folioline, home, tmp_path):
    add_user(store, "desk1", "admin")
    (home / "folioline.toml").write_text(f'database_url = "{store.address}"')
    folioline("backup", tmp_path / "backup")
    refusal = folioline("--home", tmp_path / "new", "restore", tmp_path / "backup", check=False).stderr
    assert "is in use" in refusal and str(tmp_path / "new" / "folioline.toml") in refusal


def test_the_doctor_finds_what_the_settings_name_and_the_line_would_miss(folioline, home, tmp_path):
    folioline("init")
    (home / "folioline.toml").write_text(
        f'outbox = "{tmp_path}/unmounted"\nlines.a = {{kind = "shelves", camera = "robot-1"}}\n'
        'web.host = "0.0.0.0"\ntext.lexicon = "streets.txt"\nshelves.font = "labels.ttf"'
    )
    failed = {check["check"]: check["detail"] for check in folioline.json("doctor", check=False) if not check["ok"]}
    assert failed.keys() == {"outbox folder", "desk", "text.lexicon", "shelves.font", "camera of a"}
    assert "Mount or create it" in failed["outbox folder"] and "users add" in failed["desk"]


def test_removing_the_last_account_says_that_logins_end(store, folioline):
    for name in ("desk1", "desk2"):
        add_user(store, name, "admin")
    assert not folioline("users", "remove", "desk1").stderr
    assert "without logging in" in folioline("users", "remove", "desk2").stderr
