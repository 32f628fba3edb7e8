from tests.console.calls import defect_of
from tests.interfaces.support import drop
from tests.streets.town import at

EVERY_DAY = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def call(server, method, path, client=None, **body):
    answer = (client or server.admin).request(method, f"/api/v1/{path}", json=body or None)
    assert answer.is_success, answer.text
    server.settle()
    return answer.json() if answer.content else None


def add_defects(server, places_m, kind="pothole"):
    rows = {f"{kind[0]}{east}-{north}": at(east, north) for east, north in places_m}
    table = "id,lat,lon,class\n" + "".join(f"{name},{it['lat']},{it['lon']},{kind}\n" for name, it in rows.items())
    drop(server, [("311.csv", table.encode())])
    server.settle()
    return [defect_of(server, name) for name in rows]


def add_crew(server, name, **description):
    depot = {f"depot_{axis}": value for axis, value in at(0, 0).items()}
    return call(server, "PUT", f"crews/{name}", **depot, **{"weekdays": EVERY_DAY} | description)
