"""A generalised linear model's family and link, under one name on both sides."""

from typing import Any

from rtwin.message import Message, Words
from rtwin.models.kit.sheet import Sheet
from rtwin.values import RModel

_FAMILY_OF_POWER: dict[float, str] = {0: "gaussian", 1: "poisson", 2: "Gamma", 3: "inverse.gaussian"}
_FAMILY_OF_CLASS = {
    "Gamma": "Gamma",
    "InverseGaussian": "inverse.gaussian",
    "NegativeBinomial": "Negative Binomial",
}
_LINK_OF_POWER: dict[float, str] = {1: "identity", 0: "log", -1: "inverse", 0.5: "sqrt", -2: "1/mu^2"}


def name_of_power(power: float) -> str:
    """The family whose variance is this power of the mean."""
    return _FAMILY_OF_POWER.get(round(power, 9), f"Tweedie({power:.9g})")


def link_of_power(power: float) -> str:
    # R names a power link to three decimals.
    return _LINK_OF_POWER.get(power, f"mu^{round(power, 3):g}")


def link_of(link: Any) -> str:
    """R's name for one of statsmodels' links."""
    if hasattr(link, "power"):
        return link_of_power(link.power)
    name = type(link).__name__.lower()
    return "cauchit" if name == "cauchy" else name


def family_of(family: Any) -> str:
    """R's name for one of statsmodels' families."""
    name = type(family).__name__
    if name == "Tweedie":
        return name_of_power(family.var_power)
    return _FAMILY_OF_CLASS.get(name, name.lower())


def add_family(sheet: Sheet, family: str, link: str) -> None:
    """Compare Python's family and link with R's. An lm is Gaussian, with the identity link."""
    in_r = sheet.in_r
    if in_r.family == "lm":
        if (family, link) != ("gaussian", "identity"):
            sheet.setting("family", f"{family}, {link} link", r="gaussian, identity link")
        return
    if sheet.has("family"):
        r_name = r_family(in_r)
        renamed = not in_r["family"].startswith(r_name)
        converted = (
            Message("R's {} has the variance of {}", Words(in_r["family"]), Words(r_name))
            if renamed
            else None
        )
        sheet.setting("family", family, r=r_name, converted=converted)
    if sheet.has("link"):
        r_name = in_r["link"]
        sheet.setting(
            "link", link, r=link_of_power(float(r_name[3:])) if r_name.startswith("mu^") else r_name
        )


def r_family(in_r: RModel) -> str:
    """R's family by its variance function alone: the dispersion and theta are fields of their own."""
    name, power = in_r.get("family", "gaussian"), in_r.details.get("variance_power")
    if name.startswith("Negative Binomial"):
        return "Negative Binomial"
    if name in ("quasi", "Tweedie") and power is not None:
        is_binomial = abs(2**power - 4 / 3) < 1e-9  # mu(1 - mu) at 1/2, over the same at 1/4
        return "binomial" if is_binomial else name_of_power(power)
    return name.removeprefix("quasi")
