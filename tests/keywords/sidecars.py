"""Sidecars as photo managers write them, and reading them with those managers' libraries."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

from tests.needs import need

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
}
THREE = ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList")

LIGHTROOM = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Adobe XMP Core 7.0">
 <rdf:RDF xmlns:rdf="{RDF}">
  <rdf:Description rdf:about=""
    xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:dc="{NAMESPACES["dc"]}"
    xmlns:lr="{NAMESPACES["lr"]}"
    xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
   xmp:Rating="4"
   crs:Exposure2012="+0.35">
   <dc:subject>
    <rdf:Bag>
     <rdf:li>Italy</rdf:li>
     <rdf:li>Rome</rdf:li>
     <rdf:li>AC/DC</rdf:li>
    </rdf:Bag>
   </dc:subject>
   <lr:hierarchicalSubject>
    <rdf:Bag>
     <rdf:li>Italy|Rome</rdf:li>
     <rdf:li>AC/DC</rdf:li>
    </rdf:Bag>
   </lr:hierarchicalSubject>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
""".encode()


def lists_in(data):
    """The three keyword lists, by a parser that the product does not use."""
    root = ElementTree.fromstring(data)
    top = f".//{{{RDF}}}Description/"
    fields = (root.find(top + name, NAMESPACES) for name in THREE)
    return [None if field is None else _items(field) for field in fields]


def _items(field):
    items = field.iter(f"{{{RDF}}}li") if len(field) else [field]
    return [item.text for item in items if item.text]


def sidecars_in(folder):
    found = (path for path in folder.rglob("*.[xX][mM][pP]") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def program(name, *arguments):
    need(shutil.which(name), f"{name} is not installed")
    return subprocess.run([name, *arguments], capture_output=True, check=True).stdout


def by_exiftool(path):
    found = json.loads(program("exiftool", "-j", "-xmp:all", "-validate", path))[0]
    assert found.pop("Validate") == "OK"
    return {name: each for name, each in found.items() if name not in ("SourceFile", "XMPToolkit")}


def by_exiv2(path):
    lines = program("exiv2", "-PXkv", path).decode().splitlines()
    return dict((*line.split(None, 1), "")[:2] for line in lines)
