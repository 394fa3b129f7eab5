"""Road maps from OpenStreetMap. Importing this package loads nothing heavy."""

import os

from estrella.core.table import FilePath

EXPORTS = ".geojson", ".gpx", ".png"
"""The suffixes of the files that routes can be written to."""


def is_osm(path: FilePath) -> bool:
    """Tell whether a file is named as OpenStreetMap data is.

    >>> is_osm("andorra.osm.pbf"), is_osm("roads.csv")
    (True, False)
    """
    return os.fspath(path).lower().endswith((".pbf", ".osm", ".osm.gz", ".osm.bz2"))
