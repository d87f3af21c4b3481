{# One numeric ID in ten passes a card's checksum. So a key holds cards only if at least half of its long
   numbers pass, on any event and since the window began. A key that is named like an ID may repeat one
   number for weeks, and needs three different ones on a day too. #}
card_keys AS (
  SELECT scope, property
  FROM detailed
  WHERE part = 'personal' AND label IN ('card', 'long_number')
  GROUP BY scope, property
  HAVING 2 * SUM(name_count) FILTER (label = 'card') >= SUM(name_count)
     AND (MAX(name_count) FILTER (label = 'card') >= 3
          OR NOT regexp_matches(property, '(?i:(^|[^a-z])(ids?|sku|gtin|barcode))$|[a-z](Id|ID)s?$'))
),

personal_rows AS (
  SELECT * FROM period
  WHERE part = 'personal' AND label <> 'long_number'
    AND (label <> 'card' OR (scope, property) IN (SELECT (scope, property) FROM card_keys))
)
