"""Bringing an older `model.json` up to date. Each method reads its own older files."""

from typing import Any

from mltagger.formats.settings import ReadSettings


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format_version"] >= 3:
        return manifest
    # Versions 1 and 2 kept every method's settings together, and the labels in two parts.
    settings, tagset = manifest["settings"], manifest["tagset"]
    labels = {"kind": tagset["kind"], "names": tagset["tags"]}
    if tagset["kind"] == "flags":
        none, *names = tagset["tags"]
        labels = {"kind": "any", "names": names, "none": none} | manifest["label_map"]
    reading = {key: settings[key] for key in ReadSettings.fields() if key in settings}
    return manifest | {"labels": labels, "reading": reading}
