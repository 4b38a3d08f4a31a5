"""What a user is told, once, before anything is recorded."""

from burnish.system.home import home_folder


def first_run_notice() -> str | None:
    """The notice, for the first caller in this home folder. Later callers get None."""
    home = home_folder()
    try:
        (home / "notice-given").touch(mode=0o600, exist_ok=False)
    except OSError:  # given already, or a full disk, on which nothing is recorded either
        return None
    return (
        "Burnish records each suggestion and each edit that you take or refuse, the file around it "
        "and what you kept, and the lines that you write where it had none, so that it can learn "
        "from you. The record stays on "
        f"this machine, in {home / 'feedback.db'}, with secrets masked and ignored files left out. "
        "`burnish feedback pause` stops it, and `burnish feedback forget --all` erases it."
    )
