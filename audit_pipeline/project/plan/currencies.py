"""Tells whether a property's unit is a currency."""

import re
import unicodedata

# ISO 4217's codes of the currencies in use, without funds and metals.
_CODES = re.findall(
    r"\w+",
    """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD
    CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ
    GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR
    LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN
    PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB
    TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
    """,
)
_ALSO_WORDS = ("all", "bob", "cop", "cup", "gel", "kgs", "mad", "mop", "pen", "rub", "sos", "top", "try")
_NAMES = re.compile(r"(?<!per )\b(dollars?|euros?|cents?|pence|currency(?! code))\b", re.IGNORECASE)


def is_currency(unit: str) -> bool:
    """As in `USD`, `usd_cents`, `€` or `the order's currency`."""
    words = re.findall(r"[A-Za-z]+", unit)
    return (
        any((word if word.lower() in _ALSO_WORDS else word.upper()) in _CODES for word in words)
        or any(unicodedata.category(letter) == "Sc" for letter in unit)
        or bool(_NAMES.search(unit))
    )
