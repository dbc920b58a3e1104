"""Usage: from_help.py PROGRAM SHARE

Writes the man pages and the completions for bash, zsh and fish below a folder such as /usr/share.
All come from the program's --help, so they cannot differ from it.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Flag:
    letter: str  # "-i", or empty
    name: str  # "--interval"
    value: str  # "TIME", or empty
    help: str

    @property
    def spellings(self) -> list[str]:
        return [spelling for spelling in (self.letter, self.name) if spelling]

    @property
    def takes_path(self) -> bool:
        return "FILE" in self.value or "DIR" in self.value


@dataclass
class Command:
    name: str
    summary: str
    operands: str
    description: str
    flags: list[Flag]
    examples: str

    @property
    def actions(self) -> list[str]:
        """The words of a first operand such as start|stop."""
        first = self.operands.split()[0]
        return first.split("|") if re.fullmatch(r"[a-z|]+", first) else []


def parts(pattern: str, text: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, text, re.DOTALL)
    if not match:
        sys.exit(f"from_help.py: this help has an unknown form:\n{text}")
    return match.groups("")


def ask(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read_command(program: str, name: str, summary: str) -> Command:
    operands, description, options, examples = parts(
        rf"Usage: tacho {name} (.*?)\n\n(.*)\n\nOptions:\n(.*)\n\nExamples:\n(.*)\n",
        ask(program, name, "--help"))
    flags = [Flag(*parts(r" +(?:(-\w), )?(--\S+) (\S*) +(.*)", line))
             for line in options.splitlines()]
    return Command(name, summary, operands, description, flags, examples)


def roff(text: str) -> str:
    for plain, escaped in ("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("…", "..."):
        text = text.replace(plain, escaped)
    text = re.sub(r"`([^`]*)`", r"\\fB\1\\fR", text)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def item(term: str, text: str) -> str:
    return f".TP\n\\fB{roff(term)}\\fR\n{roff(text)}\n"


def prose(text: str) -> str:
    """A line with a gap after its first word starts an item of a list."""
    text = re.sub(r"^(\S+)  +", r".TP\n.B \1\n", roff(text), flags=re.MULTILINE)
    return re.sub(r"^ +", "", text, flags=re.MULTILINE).replace("\n\n", "\n.PP\n") + "\n"


def verbatim(text: str) -> str:
    return "".join(f".HP 4\n{roff(line.strip())}\n" for line in text.splitlines())


def page(name: str, summary: str, version: str, sections: dict[str, str]) -> str:
    sections = {"NAME": f"{name} \\- {roff(summary)}\n"} | sections
    return (f'.TH {name.upper()} 1 "" "{version}" "User Commands"\n.nh\n.ad l\n'
            + "".join(f".SH {title}\n{body}" for title, body in sections.items()))


def command_page(command: Command, version: str) -> str:
    return page(f"tacho-{command.name}", command.summary, version, {
        "SYNOPSIS": f".B tacho {command.name}\n{roff(command.operands)}\n",
        "DESCRIPTION": prose(command.description),
        "OPTIONS": "".join(item(f"{', '.join(flag.spellings)} {flag.value}".strip(), flag.help)
                           for flag in command.flags),
        "EXAMPLES": verbatim(command.examples),
        "SEE ALSO": ".BR tacho (1)\n"})


def bash(commands: list[Command]) -> str:
    cases = ""
    for command in commands:
        flags = " ".join(flag.name for flag in command.flags)
        pathless = " ".join(spelling for flag in command.flags for spelling in flag.spellings
                            if flag.value and not flag.takes_path)
        cases += (f"    {command.name}) actions='{' '.join(command.actions)}' flags='{flags}'"
                  f" pathless='{pathless}' ;;\n")
    return f"""_tacho() {{
    local actions='' flags='' pathless='' words=''
    case ${{COMP_WORDS[1]}} in
{cases}    esac
    if ((COMP_CWORD == 1)); then
        words='{" ".join(command.name for command in commands)} --help --version'
    elif [[ " $pathless " == *" $3 "* ]]; then
        compopt +o default
    elif [[ $2 == -* ]]; then
        words=$flags
    elif ((COMP_CWORD == 2)); then
        words=$actions
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _tacho tacho
"""


def zsh(commands: list[Command]) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\:\[\]]", r"\\\g<0>", text).replace("'", r"'\''")

    cases = ""
    for command in commands:
        specs = [f"1:action:({' '.join(command.actions)})"] if command.actions else []
        for flag in command.flags:
            value = f":{escape(flag.value)}:{'_files' if flag.takes_path else ' '}"
            specs += [f"*{spelling}[{escape(flag.help)}]{value if flag.value else ''}"
                      for spelling in flag.spellings]
        lines = "".join(f"    '{spec}' \\\n" for spec in specs)
        cases += f"{command.name}) _arguments \\\n{lines}    '*:file:_files' ;;\n"
    names = "".join(f"        '{each.name}:{escape(each.summary)}'\n" for each in commands)
    return f"""#compdef tacho

if ((CURRENT == 2)); then
    local -a names=(
{names}    )
    _describe command names
    return
fi
shift words
((CURRENT--))
case $words[1] in
{cases}esac
"""


def fish(commands: list[Command]) -> str:
    def quote(text: str) -> str:
        return "'" + re.sub(r"[\\']", r"\\\g<0>", text) + "'"

    lines = []
    for command in commands:
        within = f"-n '__fish_seen_subcommand_from {command.name}'"
        lines.append(f"-n __fish_use_subcommand -f -a {command.name} -d {quote(command.summary)}")
        if actions := " ".join(command.actions):
            lines.append(f"{within} -n 'not __fish_seen_subcommand_from {actions}' -f "
                         f"-a '{actions}'")
        for flag in command.flags:
            letter = f" -s {flag.letter[1]}" if flag.letter else ""
            value = " -r" if flag.takes_path else " -x" if flag.value else ""
            lines.append(f"{within}{letter} -l {flag.name[2:]}{value} -d {quote(flag.help)}")
    return "".join(f"complete -c tacho {line}\n" for line in lines)


def main(program: str, share: str) -> None:
    summary, operands, rows, paths, examples, statuses = parts(
        r"tacho: (.*?)\n\nUsage: tacho (.*?)\n\nCommands:\n(.*?)\n\n(.*?)\n\n"
        r"Examples:\n(.*?)\n\n.*Exit status: (.*)\n", ask(program, "--help"))
    commands = [read_command(program, *parts(r" +(\S+) +(.*)", row)) for row in rows.splitlines()]
    version = ask(program, "--version").strip()

    files = {f"man/man1/tacho-{each.name}.1": command_page(each, version) for each in commands}
    files["man/man1/tacho.1"] = page("tacho", summary, version, {
        "SYNOPSIS": f".B tacho\n{roff(operands)}\n",
        "DESCRIPTION": prose(paths),
        "COMMANDS": "".join(item(each.name, each.summary) for each in commands),
        "EXAMPLES": verbatim(examples),
        "EXIT STATUS": prose(statuses),
        "SEE ALSO": "".join(f".BR tacho\\-{each.name} (1),\n" for each in commands)
                    + "and the manual in /usr/share/doc/tacho.\n"})
    files["bash-completion/completions/tacho"] = bash(commands)
    files["zsh/vendor-completions/_tacho"] = zsh(commands)
    files["fish/vendor_completions.d/tacho.fish"] = fish(commands)
    for name, text in files.items():
        path = Path(share, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
