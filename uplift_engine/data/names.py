"""What a column's name says of it. A name settles something only where the values agree with it."""

import re

OFFER = (
    r"treat\w*|trt|offers?|coupons?|discounts?|promo\w*|vouchers?|incentives?|creatives?|variants?|versions?|subject"
    r"|templates?|open(s|ed)?|click(s|ed)?|redeem\w*|redemptions?|bounced?|(un)?deliver\w*|reached|received|exposed"
    r"|impressions?|sen[dt]|mail|e?mailed|contacted|unsub\w*|calls?|called|attempts|scripts?|messages?|letters?|landing"
)
# What a customer is, which may have decided who got the offer.
TRAIT = (
    r"eligib\w*|always|never|vip|priority|forced?|must|exempt\w*|seeds?|staff|segment|tier|opt|optin|optout|pref\w*"
    r"|consent|permission|marketing|accepts|members?|club|holder|account|loyalty|decile|score|band|age|gender|active"
    r"|country|region|store|branch|city|market|format|snapshot"
)
CELL = r"cell|code|keycode|campaign|segment|group|version|creative|variant|source|offer|treatment"
RANDOM = r"rand\w*|ranuni|rnd|uniform|hash|bucket|digit"
FUNNEL = r"visit(ed)?|open(ed)?|click(ed)?|redeemed|applied|application|viewed|started|responded|quoted?"
AMOUNT = r"sales|spend|spent|revenue|rev|amount|amt|turnover|gmv|umsatz|value|basket|donation|balance|income|points"
EARLIER = r"pre|prior|prev|previous|last|past|obs|history|hist|before|ly|py|lag|baseline"
WINDOW = r"\d+ (d|w|m|y|days?|weeks?|wks?|months?|mths?|mos?|years?|yrs?)"
RUNNING_TOTAL = r"lifetime|life time|total|to date|ytd|cum\w*|ever|all time|ltv"
PLACE = (
    r"stores?|shops?|branch|outlet|site|location|market|dma|geo|city|town|region|territory|district|county|zip|zipcode"
    r"|postcode|postal|household|hh|hhid|family|dealer|agent|advisor|school|cluster|route|depot|filiale"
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
