"""Discovery, and the services that can be requested: one for each class of damage."""

from fastapi import APIRouter, Response

from roadtriage_contracts.open311 import DESCRIPTIONS, service, service_name
from roadtriage_core.damage import Asset, Damage
from roadtriage_core.web.open311 import CallDep, Route

CHANGESET = "2027-01-02T00:00:00Z"  # When the calls or the services last changed.
SENDERS_ID = "fixmystreet_id"

router = APIRouter(route_class=Route)


def asset_of(damage: Damage) -> Asset:
    return next(asset for asset in Asset if damage in asset.classes)


@router.get("/discovery.{suffix}")
def discover(call: CallDep) -> Response:
    endpoint = {
        "specification": "http://wiki.open311.org/GeoReport_v2",
        "url": f"{call.base_url}/open311/v2",
        "changeset": CHANGESET,
        "type": "production",
        "formats": ["text/xml", "application/json"],
    }
    contact = f"The road authority that runs {call.base_url}."
    keys = "Ask the road authority for an API key with the scope submit."
    return call.answer(
        "discovery", {"changeset": CHANGESET, "contact": contact, "key_service": keys, "endpoints": [endpoint]}
    )


@router.get("/services.{suffix}")
def list_services(call: CallDep) -> Response:
    services = [
        {
            "service_code": damage,
            "service_name": service_name(damage),
            "description": description,
            "metadata": True,  # Without it FixMyStreet never reads the definition, and so never sends its id.
            "type": "realtime",
            "keywords": ",".join([asset_of(damage), *damage.split("_")]),
            "group": f"{asset_of(damage).capitalize()}s",
        }
        for damage, description in DESCRIPTIONS.items()
    ]
    return call.answer("services", services)


@router.get("/services/{code}.{suffix}")
def define_service(call: CallDep, code: str) -> Response:
    attribute = {
        "variable": False,  # Other apps then show no field for it.
        "code": SENDERS_ID,
        "datatype": "string",
        "required": False,
        "datatype_description": "",
        "order": 1,
        "description": "The sender's own id for the request. Sending it again gives the same request.",
        "automated": "server_set",
    }
    return call.answer("service_definition", {"service_code": service(code), "attributes": [attribute]})
