"""The services that can be requested through Open311: one for each class of damage."""

from roadtriage_core.damage import Damage
from roadtriage_core.web import refusal

DESCRIPTIONS = {
    Damage.POTHOLE: "A hole in the road's surface.",
    Damage.ALLIGATOR_CRACK: "A patch of the road broken by a web of cracks.",
    Damage.LONGITUDINAL_CRACK: "A crack that runs along the road.",
    Damage.TRANSVERSE_CRACK: "A crack that runs across the road.",
    Damage.CONCRETE_CRACK: "A crack in the concrete of a bridge.",
}


def service(code: str) -> Damage:
    if code not in DESCRIPTIONS:
        raise refusal("service_code", f"There is no such service. The codes are {', '.join(DESCRIPTIONS)}.", 404)
    return Damage(code)


def service_name(code: str) -> str:
    return code.replace("_", " ").capitalize()
