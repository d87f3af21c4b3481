"""How many of a currency's smallest unit make one, as Stripe counts them."""

# Stripe keeps two decimals for ISK and UGX, although the currencies have none.
_ZERO_DECIMAL = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF"
_THREE_DECIMAL = "BHD JOD KWD OMR TND"
MINOR_UNITS = {1: _ZERO_DECIMAL.split(), 1000: _THREE_DECIMAL.split()}
_BY_CURRENCY = {code: units for units, codes in MINOR_UNITS.items() for code in codes}


def minor_units(currency: str) -> int:
    return _BY_CURRENCY.get(currency, 100)


def in_currency(amount: float, currency: str) -> str:
    """ "12.50 USD", and "1,250 JPY"."""
    return f"{amount:,.{str(minor_units(currency)).count('0')}f} {currency}".rstrip()
