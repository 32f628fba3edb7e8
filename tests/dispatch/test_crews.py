from tests.console.calls import decide, get
from tests.dispatch.calls import add_crew, add_defects, call
from tests.painted import detail, with_person
from tests.streets.town import STREETS, load


def states(city, ids):
    return [get(city, f"defects/{it}")["state"] for it in ids]


def stops(order):
    return {stop["defect_id"] for stop in order["stops"]}


def test_an_order_is_made_of_any_defects_and_each_change_is_in_its_history(city):
    one, two, far, later = add_defects(city, [(0, 0), (60, 0), (5000, 0), (9000, 0)])
    order = call(city, "POST", "work-orders", defect_ids=[one, two, far], crew="North")
    path = f"work-orders/{order['id']}"
    assert city.admin.post("/api/v1/work-orders", json={"defect_ids": [one, later]}).status_code == 409
    call(city, "POST", f"{path}/stops", defect_ids=[later])
    call(city, "DELETE", f"{path}/stops/{two}")
    call(city, "POST", f"{path}/pass-on", defect_ids=[far], to_crew="South")
    assert stops(get(city, path)) == {one, later}
    other = get(city, f"work-orders/{get(city, f'defects/{far}')['work_order_id']}")
    assert (other["crew"], stops(other)) == ("South", {far})
    assert get(city, f"defects/{two}")["cluster_id"]
    assert len(get(city, "history", subject_id=order["id"])) == 4
    assert get(city, "totals")["reconciled"]


def test_a_crew_records_each_stop_once_and_sees_only_its_own_orders(city):
    *ids, foreign = add_defects(city, [(0, 0), (60, 0), (120, 0), (900, 0)])
    add_crew(city, "North", members=["sam"])
    order = call(city, "POST", "work-orders", defect_ids=ids, crew="North")["id"]
    other = call(city, "POST", "work-orders", defect_ids=[foreign], crew="South")["id"]
    sam = city.client(city.key("crew", name="sam"))

    def record(order_id, defect_id, photo=b"", **fields):
        path = f"/api/v1/work-orders/{order_id}/stops/{defect_id}/outcome"
        status = sam.put(path, data=fields, files={"photo": photo}).status_code
        city.settle()
        return status

    assert [it["id"] for it in sam.get("/api/v1/crew/today").json()["orders"]] == [order]
    assert sam.get("/api/v1/crew/today?crew=South").json()["orders"] == []
    assert record(other, foreign, outcome="repaired") == 404
    for _ in range(2):
        assert record(order, ids[0], with_person(1), outcome="repaired", material="2 bags", idempotency_key="a") == 200
    assert record(order, ids[0], outcome="not_done") == 409
    taken = city.admin.get(f"/api/v1/work-orders/{order}/stops/{ids[0]}/crew-photo").raise_for_status().content
    assert detail(taken, (30, 30, 90, 130)) < 2
    assert get(city, f"work-orders/{order}")["state"] == "open"
    record(order, ids[1], outcome="not_found")
    record(order, ids[2], outcome="not_done")
    done = get(city, f"work-orders/{order}")
    assert (done["state"], len({stop["done_at"] for stop in done["stops"]})) == ("completed", 3)
    assert states(city, ids) == ["repaired", "no_action", "open"]

    assert call(city, "POST", f"work-orders/{order}/reopen")["state"] == "open"
    assert states(city, ids) == ["open"] * 3
    assert get(city, "totals")["open_in_work_orders"] == 4


def test_the_sheet_has_streets_addresses_and_311_numbers(city):
    load(city, "streets", STREETS)
    order = call(city, "POST", "work-orders", defect_ids=add_defects(city, [(50, 3), (150, 100)]))
    sheet = city.admin.get(f"/api/v1/work-orders/{order['id']}/sheet").text
    for expected in ("<svg", "Oak St between 2nd", "p50-3", *(stop["address"] for stop in order["stops"])):
        assert expected in sheet


def test_an_emergency_goes_first_and_that_can_be_undone(city):
    *_, lone = add_defects(city, [(0, 0), (40, 0), (80, 0), (5000, 0)])
    decide(city, f"defects/{lone}/assess", severity="emergency")
    defect = get(city, f"defects/{lone}")
    assert get(city, "clusters")["items"][0]["id"] == defect["cluster_id"] and defect["deadline_at"]
    decide(city, f"decisions/{get(city, 'history')[0]['decision_id']}/undo")
    assert get(city, "clusters")["items"][0]["defect_count"] == 3


def test_a_plan_fits_the_hours_takes_the_emergency_and_is_sent_once(city):
    near = add_defects(city, [(40 * step, 0) for step in range(6)])
    far, urgent = add_defects(city, [(0, 9000), (0, -1500)])
    [crack] = add_defects(city, [(0, 100)], "alligator_crack")
    decide(city, f"defects/{urgent}/assess", severity="emergency")
    add_crew(city, "North", hours=2)
    week = {"crews": ["North"], "days": ["2099-03-02"]}
    plan = call(city, "POST", "plans", **week)
    [route] = plan["routes"]
    ids = [stop["defect_id"] for stop in route["stops"]]
    assert route["hours"] <= 2 and len(ids) == 5 and set(ids) - set(near) == {urgent}
    reasons = {it["defect_id"]: it["reason"] for it in plan["left_out"]}
    assert (reasons[far], reasons[crack], len(reasons)) == ("no_time", "no_crew", 4)

    changed = [{"crew": "North", "day": "2099-03-02", "defect_ids": [*ids, far]}]
    assert call(city, "POST", "plans/check", routes=changed)["routes"][0]["hours"] > 2
    [sent], [again] = (call(city, "POST", "plans/send", routes=changed) for _ in range(2))
    assert sent["id"] == again["id"]
    assert [stop["defect_id"] for stop in get(city, f"work-orders/{sent['id']}")["stops"]] == [*ids, far]
