"""Road maps from OpenStreetMap. Importing this package loads nothing heavy."""

import os

from estrella.core.display import PICTURES
from estrella.core.files import FilePath

EXPORTS = ".geojson", ".gpx", *PICTURES
"""The suffixes of the files that routes can be written to."""


def is_osm(path: FilePath) -> bool:
    """Tell whether a file is named as OpenStreetMap data is.

    >>> is_osm("andorra.osm.pbf"), is_osm("roads.csv")
    (True, False)
    """
    return bool(osm_format(path))


def osm_format(path: FilePath) -> str:
    """Return osmium's name for the format that a file is named as, or ""."""
    name, formats = os.fspath(path).lower(), ("pbf", "osm", "osm.gz", "osm.bz2")
    return next((each for each in formats if name.endswith(f".{each}")), "")
