"""A small photo library, with every kind of detail in its files and sidecars."""

from xml.sax.saxutils import escape

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from tests.pictures import picture, save

AREZZO, FLORENCE = (43.4675, 11.885), (43.7696, 11.2558)  # 61 km apart
_NAMESPACES = (
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/" '
    'xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"'
)


def xmp(properties):
    """Such as {"xmp:Rating": 3, "dc:subject": ["owl"]}."""

    def element(name, value):
        if isinstance(value, list):
            items = "".join(f"<rdf:li>{escape(each)}</rdf:li>" for each in value)
            value = f"<rdf:Bag>{items}</rdf:Bag>"
        return f"<{name}>{value}</{name}>"

    body = "".join(element(*each) for each in properties.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {_NAMESPACES}>'
        f'<rdf:Description rdf:about="">{body}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def exif(taken=None, camera=None, serial=None, place=None):
    tags = Image.Exif()
    if camera:
        tags[Base.Make], tags[Base.Model] = camera
    for tag, value in ((Base.DateTimeOriginal, taken), (Base.BodySerialNumber, serial)):
        if value:
            tags.get_ifd(IFD.Exif)[tag] = value
    if place:
        north, east = place
        tags.get_ifd(IFD.GPSInfo).update(
            {
                GPS.GPSLatitudeRef: "NS"[north < 0],
                GPS.GPSLatitude: (abs(north), 0, 0),
                GPS.GPSLongitudeRef: "EW"[east < 0],
                GPS.GPSLongitude: (abs(east), 0, 0),
            }
        )
    return tags


def write_library(folder):
    """Six pictures of each tint.

    red/: two Nikon bodies in Arezzo, in 2020, with 0 to 5 stars. green/: a Canon in Florence, in
    2021, with keywords in sidecars, and one rejected. blue/: nothing at all.
    """
    for n in range(6):
        nikon = exif(f"2020:05:0{n + 1} 12:00:00", ("NIKON", "NIKON D70"), f"N{n % 2}", AREZZO)
        save(folder / f"red/{n}.jpg", picture(n, "red"), exif=nikon, xmp=xmp({"xmp:Rating": n}))
        canon = exif(f"2021:05:0{n + 1} 12:00:00", ("Canon", "EOS R5"), None, FLORENCE)
        save(folder / f"green/{n}.jpg", picture(n, "green"), exif=canon)
        save(folder / f"blue/{n}.jpg", picture(n, "blue"))
    tags = [["Café", "=1+1"], ["<b>café</b>"], ["café au lait"]]
    for n, keywords in enumerate(tags):
        (folder / f"green/{n}.jpg.xmp").write_bytes(xmp({"dc:subject": keywords}))
    last = {"lr:hierarchicalSubject": ["Birds|Owl"], "xmp:Rating": -1}
    (folder / "green/5.xmp").write_bytes(xmp(last))
    return folder
