"""usage: unity_package.py PORTS_FOLDER

Lays out the Unity package in PORTS_FOLDER/unity, from the native ports beside it.
"""

import json
import re
import shutil
import sys
import uuid
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).parents[1]

# For each port: its library, and the editor's system and the player that load it, if any.
PLUGINS: dict[str, tuple[str, Optional[tuple[str, str]]]] = {
    "linux-x64": ("lib/libposewire.so", ("Linux", "Linux64")),
    "windows-x64": ("bin/posewire.dll", ("Windows", "Win64")),
    "linux-arm64": ("lib/libposewire.so", None),
}


def platform(key: str, enabled: bool, **settings: str) -> list[str]:
    return [
        "  - first:",
        f"      {key}",
        "    second:",
        f"      enabled: {int(enabled)}",
        "      settings:" + ("" if settings else " {}"),
        *(f"        {name}: {value}" for name, value in settings.items()),
    ]


def plugin_importer(users: Optional[tuple[str, str]]) -> list[str]:
    lines = ["PluginImporter:", "  serializedVersion: 2", "  platformData:"]
    lines += platform("Any:", False)
    if users:
        system, player = users
        lines += platform("Editor: Editor", True, CPU="x86_64", OS=system)
        lines += platform(f"Standalone: {player}", True, CPU="x86_64")
    return lines


def write_meta(package: Path, path: Path, importer: list[str]) -> None:
    """Unity ignores a packed file without one. Scenes refer to the id, so it never changes."""
    guid = uuid.uuid5(uuid.NAMESPACE_URL, f"posewire:{path.relative_to(package).as_posix()}")
    lines = ["fileFormatVersion: 2", f"guid: {guid.hex}", *importer, ""]
    Path(f"{path}.meta").write_text("\n".join(lines))


def write_manifest(file: Path) -> None:
    version = re.findall(r"project\(posewire VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    manifest = {**json.loads(file.read_text()), "version": version[0]}
    file.write_text(json.dumps(manifest, indent=2) + "\n")


def main(ports: Path) -> None:
    package = ports / "unity"
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(ROOT / "client_sdk/unity", package)
    write_manifest(package / "package.json")
    for binding in (ROOT / "client_sdk/csharp/Posewire", ports / "work/linux-x64/generated/csharp"):
        shutil.copytree(binding, package / "Runtime/Binding", dirs_exist_ok=True)
    # Windows' notices are the others' and MinGW's.
    shutil.copy(ports / "windows-x64/THIRD-PARTY-NOTICES.txt", package / "Third Party Notices.md")

    importers = {}
    for port, (library, users) in PLUGINS.items():
        folder = package / "Runtime/Plugins" / port
        folder.mkdir(parents=True)
        importers[Path(shutil.copy(ports / port / library, folder))] = plugin_importer(users)
    for path in list(package.rglob("*")):
        write_meta(
            package, path, importers.get(path, ["folderAsset: yes"] if path.is_dir() else [])
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
