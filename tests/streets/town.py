"""A small drawn town: Elm, Oak and Pine run east, and are crossed every 100 m by 1st, 2nd and 3rd."""

import json

from roadtriage_core.geo import camera

ORIGIN = (42.0, -71.0)
ACROSS, ALONG = ("Elm St", "Oak St", "Pine St"), ("1st Ave", "2nd Ave", "3rd Ave")


def at(east_m, north_m):
    return dict(zip(("lat", "lon"), camera.position(ORIGIN, complex(east_m, north_m)), strict=True))


def feature(kind, points_m, **properties):
    points = [[*at(*point).values()][::-1] for point in points_m]
    geometry = {"type": kind, "coordinates": [points] if kind == "Polygon" else points}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(features):
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def street_features():
    """Only Elm has house numbers: 100 to 199 on its first block, with the odd ones on the north side."""
    found = []
    for line in range(3):
        for block in range(2):
            first = 100 * (block + 1) if line == 0 else 0
            numbers = {"L_F_ADD": first and first + 1, "L_T_ADD": first and first + 99}
            numbers |= {"R_F_ADD": first, "R_T_ADD": first and first + 98}
            east = [(100 * block, 100 * line), (100 * block + 100, 100 * line)]
            for name, points, more in ((ACROSS[line], east, numbers), (ALONG[line], [it[::-1] for it in east], {})):
                kind = "Arterial" if name == "Oak St" else "Local"
                own = {"SEG_ID": f"{name[:3]}-{block}", "FULL_NAME": name, "FUNC_CLASS": kind, "OLD": name.upper()}
                found.append(feature("LineString", points, **own, **more))
    return found


def square(west_m, east_m, name):
    return feature("Polygon", [(west_m, -50), (east_m, -50), (east_m, 250), (west_m, 250), (west_m, -50)], WARD=name)


STREETS = collection(street_features())
DISTRICTS = collection([square(-50, 110, "West End"), square(110, 250, "Harbour")])


def load(server, kind, content, **query):
    answer = server.admin.put(f"/api/v1/layers/{kind}", content=content, params=query)
    assert answer.status_code == 200, answer.text
    server.settle()
    return next(layer for layer in answer.json() if layer["kind"] == kind)
