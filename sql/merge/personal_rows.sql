{# One numeric ID in ten passes a card's checksum. So a key holds cards only if at least half of its long
   numbers pass, on any event and since the window began. A key that is named like an ID may repeat one
   number for weeks, and needs three different ones on a day too. #}
card_keys AS (
  SELECT scope, property
  FROM detailed
  WHERE part = 'personal' AND personal_kind IN ('card', 'long_number')
  GROUP BY scope, property
  HAVING 2 * SUM(value_count) FILTER (personal_kind = 'card') >= SUM(value_count)
     AND (MAX(value_count) FILTER (personal_kind = 'card') >= 3
          OR NOT regexp_matches(property, '(?i:(^|[^a-z])(ids?|sku|gtin|barcode))$|[a-z](Id|ID)s?$'))
),

personal_rows AS (
  SELECT * FROM period
  WHERE part = 'personal' AND personal_kind <> 'long_number'
    AND (personal_kind <> 'card' OR (scope, property) IN (SELECT (scope, property) FROM card_keys))
)
