"""What a column's name says of it. A name settles something only where the values agree with it."""

import re

OFFER = (
    r"treat\w*|trt|offers?|coupons?|discounts?|promo\w*|vouchers?|incentives?|creatives?|variants?|versions?|subject"
    r"|templates?|open(s|ed)?|click(s|ed)?|redeem\w*|redemptions?|bounced?|(un)?deliver\w*|reached|received|exposed"
    r"|impressions?|sen[dt]|e?mailed|contacted|unsub\w*"
)
FUNNEL = r"visit(ed)?|open(ed)?|click(ed)?|redeemed|applied|application|engaged|viewed|started|cart|responded|quoted?"
CHOSEN = r"eligib\w*|always|never|vip|priority|forced?|must|exempt\w*|seeds?|staff|segment|tier|opt|pref\w*|consent"
EARLIER = r"pre|prior|prev|previous|last|past|obs|history|hist|before|ly|py|lag|baseline"
WINDOW = r"\d+ (d|w|m|y|days?|weeks?|wks?|months?|mths?|mos?|years?|yrs?)"
RUNNING_TOTAL = r"lifetime|life time|total|to date|ytd|cum\w*|ever|all time|ltv"
PLACE = (
    r"stores?|shops?|branch|outlet|site|location|market|dma|geo|city|town|region|territory|district|county|zip|zipcode"
    r"|postcode|postal|household|hh|hhid|family|address|dealer|agent|advisor|school|cluster|route|restaurant|filiale"
)
CUSTOMER = r"cust\w*|clients?|members?|users?|persons?|donors?|subscribers?|accounts?|acct|contacts?|party|kunden?\w*"
_FILLER = r"id|no|nr|num|number|code|name|flag|flg|ind|is|was|has|of|e|email|\d+"


def words(name: str) -> list[str]:
    """The words of a name in any style: `LastOrderDate`, `last_order_date` and `LAST ORDER DATE` are alike."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def mentions(name: str, pattern: str) -> bool:
    """Whether the pattern matches some whole words of the name."""
    return bool(re.search(rf"\b({pattern})\b", " ".join(words(name))))


def means(name: str, pattern: str) -> bool:
    """Whether the name says what the pattern does and nothing else: `wave_no` means a wave, `wave_spend` does not."""
    others = [word for word in words(name) if not re.fullmatch(f"{pattern}|{_FILLER}", word)]
    return mentions(name, pattern) and not others


def is_earlier(name: str) -> bool:
    return mentions(name, EARLIER)
