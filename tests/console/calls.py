"""Short ways to ask a test's server."""

LAT, LON = 29.75, -95.36


def north(metres):
    return {"lat": LAT + metres / 111_000, "lon": LON}


def get(server, path, **query):
    answer = server.admin.get(f"/api/v1/{path}", params=query, follow_redirects=True)
    assert answer.status_code == 200, answer.text
    return answer.json()


def decide(server, path, **body):
    answer = server.admin.post(f"/api/v1/{path}", json=body)
    assert answer.is_success, answer.text
    server.settle()


def defect_of(server, report_id):
    (defect_id,) = get(server, f"reports/{report_id}")["defect_ids"]
    return defect_id


def new_defect(server, **fields):
    return defect_of(server, server.submit(**fields))


def refusal(answer):
    return answer.status_code, answer.json()["field"]
