"""Changes files that a running tacho reads."""


def replace(file, text):
    """A reader sees the old text or the new, and never a part."""
    draft = file.with_name("draft")
    draft.write_text(text)
    return draft.replace(file)


def set_interfaces(proc, **errors):
    """Gives a made-up /proc these interfaces, each with so many Packets Received Errors."""
    rows = "".join(f"{name}: 0 0 {count}{' 0' * 13}\n" for name, count in errors.items())
    replace(proc / "net/dev", f"Inter-|\n face |\n{rows}")
