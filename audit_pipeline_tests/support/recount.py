"""An inventory counted row by row in plain Python, as flat facts that the real one is compared with."""

import re
from collections import Counter, defaultdict

SENTINELS = {"", "null", "undefined", "nan", "n/a", "(not set)", "[object object]"}
_PYTHON_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "array": (list,)}


def recount(rows, events, properties, window, exclude, personal):
    """`events` and `properties` are the plan's lines; `personal` lists the values that are."""
    facts, kept = Counter(), []
    for row in rows:
        facts["delivered", row.day] += 1
        if row.user_id in exclude["user_ids"] or any(
            str(row.properties.get(key)).lower() in map(str.lower, values)
            for key, values in exclude["properties"].items()
        ):
            facts["excluded", row.day] += 1
        elif row.day < window[0]:
            _tally(facts, ("earlier", row.event), row, version="")
        elif row.day in window:
            kept.append(row)

    keys = {event["event"]: event.get("occurrence_key") for event in events}
    messages, first_sources, others = set(), {}, defaultdict(Counter)
    for row in sorted(kept, key=lambda row: row.day):
        planned = {line["property"]: line for line in properties if line["event"] == row.event}
        _tally(facts, ("rows", row.event), row)
        _count_identifiers(facts, row, keys.get(row.event), personal)
        for key in row.properties.keys() | planned.keys():
            _count_property(facts, others, row, key, planned.get(key, {}), personal)
        if row.message_id in messages:
            _tally(facts, ("transport", row.event), row)
        elif _is_present(value := row.properties.get(keys.get(row.event))):
            facts["occurrences", row.event] += 1
            if (row.event, value) in first_sources:
                _tally(facts, ("repeats", row.event), row, version="")
                facts["across_sources", row.event] += first_sources[row.event, value] != row.source
            first_sources.setdefault((row.event, value), row.source)
        messages.add(row.message_id)

    for (event, key, _), values in others.items():
        for value, count in values.most_common(50):
            facts["others", event, key, value] += count if len(values) <= 50 or count >= 5 else 0
    return dict(+facts)


def facts_of(inventory, is_own):
    """Of event properties only, and not those for which `is_own(event, key)`."""
    facts = Counter({("delivered", day): rows for day, rows in inventory.export.rows_by_day.items()})
    facts.update({("excluded", day): rows for day, rows in inventory.export.excluded_by_day.items()})

    def add(fact, *tallies):
        for tally in tallies:
            facts[fact] += tally.total
            for cut, counts in (("day", tally.days), ("source", tally.sources), ("version", tally.versions)):
                facts.update({(*fact, cut, label): rows for label, rows in counts.items()})

    for name, event in inventory.events.items():
        add(("rows", name), *event.by_source.values())
        add(("earlier", name), *event.earlier.values())
        add(("transport", name), event.transport_duplicates)
        if event.occurrences:
            facts["occurrences", name] = event.occurrences.total
            facts["across_sources", name] = event.occurrences.across_sources
            add(("repeats", name), event.occurrences.repeats)
        for (_, key), classes in event.identifiers.items():
            for label, tally in classes.items():
                add(("identifiers", name, key, label), tally)
        for (scope, key), stats in event.properties.items():
            if scope != "event" or is_own(name, key):
                continue
            facts.update({("types", name, key, label): rows for label, rows in stats.types.items()})
            add(("missing", name, key), *stats.missing.values())
            add(("mismatched", name, key), stats.mismatched)
            add(("personal", name, key), stats.personal)
            if stats.values:
                add(("unknown", name, key), stats.values.unknown)
                add(("outside", name, key), stats.values.outside)
                for kind in ("allowed", "others"):
                    facts.update({(kind, name, key, v): n for v, n in getattr(stats.values, kind).items()})
    return dict(+facts)


def _tally(facts, fact, row, version=None):
    version = row.app_version or "" if version is None else version
    facts.update([fact, (*fact, "day", row.day), (*fact, "source", row.source), (*fact, "version", version)])


def _count_identifiers(facts, row, occurrence_key, personal):
    for key in ("user_id", "device_id"):
        if (label := _identifier_class(getattr(row, key), personal)) != "fine":
            _tally(facts, ("identifiers", row.event, key, label), row)
    for key, value in row.properties.items():
        if (key == "account_id" and value is not None) or (key == occurrence_key and isinstance(value, int)):
            label = _identifier_class(str(value), personal)
            _tally(facts, ("identifiers", row.event, key, label), row, "" if label == "fine" else None)


def _count_property(facts, others, row, key, planned, personal):
    value, place = row.properties.get(key), (row.event, key)
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    allowed = planned["allowed_values"].split("|") if "allowed_values" in planned else []
    if key in row.properties:
        facts["types", *place, "string" if value in allowed else _value_type(value)] += 1
    if not (_is_present(value) or value in allowed):
        if planned.get("required"):
            _tally(facts, ("missing", *place), row)
        return
    if value in personal:
        _tally(facts, ("personal", *place), row)
    if type(value) not in _PYTHON_TYPES.get(planned.get("type"), (type(value),)):
        _tally(facts, ("mismatched", *place), row)
    if value in allowed:
        facts["allowed", *place, value] += 1
    elif value == "unknown" and planned.get("policy") == "send_unknown_and_alert":
        _tally(facts, ("unknown", *place), row)
    elif allowed:
        _tally(facts, ("outside", *place), row)
        if value not in personal:
            others[*place, row.day][value] += 1


def _is_present(value):
    return _value_type(value) not in ("null", "sentinel")


def _value_type(value):
    match value:
        case None:
            return "null"
        case bool():
            return "boolean"
        case int():
            return "zero_one" if value in (0, 1) else "integer"
        case float() | list() | dict():
            return {float: "number", list: "array", dict: "object"}[type(value)]
    for label, fits in (
        ("sentinel", value.strip().lower() in SENTINELS),
        ("zero_one_string", value in ("0", "1")),
        ("boolean_string", value.lower() in ("true", "false")),
        ("numeric_string", value.replace(".", "", 1).isdigit()),
        ("timestamp", re.match(r"\d{4}-\d\d-\d\d", value)),
    ):
        if fits:
            return label
    return "string"


def _identifier_class(value, personal):
    if value is None:
        return "null"
    if value.lower() in SENTINELS | {"0", "guest"}:
        return "placeholder"
    if value in personal:
        return "email"
    if len(value) < 5:
        return "short"
    return "above_2_53" if value.isdigit() and int(value) > 2**53 else "fine"
