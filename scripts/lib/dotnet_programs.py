"""Compiles the C# programs of tests/dotnet, once for each runtime, without a network.

The SDK's compiler is run directly, against the assemblies of the runtime that is to run the
program. So one SDK serves every runtime, and no package has to be restored.
"""

import hashlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORE = "Microsoft.NETCore.App"
ASP_NET = "Microsoft.AspNetCore.App"
ENVIRONMENT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


def _newest(folder: Path) -> Path:
    return max(folder.iterdir(), key=lambda each: each.stat().st_mtime)


def _compile(source: Path, sdk: Path, frameworks: list[Path], output: Path) -> None:
    version = frameworks[0].name
    compiler = next(sdk.parent.glob("sdk/*/Roslyn/bincore/csc.dll"))
    references = [f"-reference:{file}" for each in frameworks for file in each.glob("*.dll")]
    symbols = ["-define:METERS"] if int(version.split(".")[0]) >= 8 else []
    subprocess.run([str(sdk), str(compiler), "-nologo", "-noconfig", "-nostdlib", "-optimize",
                    "-nowarn:649", f"-out:{output}", *symbols, *references, str(source)],
                   check=True, env=os.environ | ENVIRONMENT | {"DOTNET_EnableDiagnostics": "0"})
    framework = {"name": frameworks[-1].parent.name, "version": frameworks[-1].name}
    output.with_suffix(".runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"framework": framework}}))


def build(name: str, sdk: Path, runtime: Path) -> Path:
    """Returns the assembly of tests/dotnet/NAME.cs. Both paths are those of a `dotnet` program."""
    source = ROOT / f"tests/dotnet/{name}.cs"
    text = source.read_text()
    names = [CORE, ASP_NET] if "using Microsoft.AspNetCore" in text else [CORE]
    frameworks = [_newest(runtime.parent / "shared" / each) for each in names]
    key = hashlib.sha256((text + Path(__file__).read_text()).encode()).hexdigest()[:12]
    folder = ROOT / f"build/dotnet/{name}-{frameworks[0].name}-{key}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch) / "draft").mkdir()
            _compile(source, sdk, frameworks, draft / f"{name}.dll")
            draft.rename(folder)
    return folder / f"{name}.dll"
