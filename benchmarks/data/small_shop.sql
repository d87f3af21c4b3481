-- 32 ordinary days of a shop with about `orders` orders a day: quiet weekends, days that convert better or
-- worse, a few very busy visitors, and a weekly newsletter.
CREATE MACRO draw(id, what) AS (hash(getvariable('seed'), id, what) % 1000000 + 0.5) / 1000000;
CREATE MACRO pick(choices, id, what) AS choices[1 + floor(len(choices) * draw(id, what))::INT];

CREATE TABLE shop AS
WITH days AS (
  SELECT DATE '2026-03-01' + n::INT AS day, 0.7 + 0.6 * draw(n, 'intent') AS intent,
         40 * getvariable('orders') * (0.8 + 0.4 * draw(n, 'traffic')) * IF(n % 7 IN (0, 6), 0.7, 1) AS visits
  FROM range(32) AS numbers(n)
),
visits AS (
  SELECT day, intent, strftime(day, '%m%d') || lpad(unnest(range(visits::INT))::VARCHAR, 5, '0') AS visit FROM days
),
visitors AS (
  SELECT *, draw(visit, 'depth') / intent AS depth,
         IF(dayofweek(day) = 2 AND draw(visit, 'mail') < 0.25, 'newsletter/email',
            pick(['google/organic', 'google/organic', 'google/cpc', '(direct)/(none)', 'blog.example/referral'], visit, 'from')) AS origin,
         pick(['Chrome', 'Chrome', 'Chrome', 'Safari', 'Safari', 'Firefox'], visit, 'browser') AS browser,
         round(45 * pow(draw(visit, 'price') / (1 - draw(visit, 'price')), 0.45), 2) AS price
  FROM visits
),
steps(event_name, reach, repeats) AS (
  VALUES ('session_start', 9, 0), ('page_view', 9, 0.7), ('scroll', 0.5, 0.5), ('view_item', 0.35, 0.6), ('add_to_cart', 0.1, 0.45),
         ('begin_checkout', 0.05, 0.3), ('add_shipping_info', 0.04, 0.2), ('purchase', 0.025, 0)
),
events AS (
  SELECT *, reach <= 0.35 AS has_items, unnest(range(least(80, floor(pow(draw(visit, event_name), -repeats)))::INT)) AS n
  FROM visitors JOIN steps ON depth < reach
)
SELECT strftime(day, '%Y%m%d') AS event_date, epoch_us(day::TIMESTAMP) + 1000000 * (visit::BIGINT % 80000) + n AS event_timestamp,
       event_name, NULL::VARCHAR AS user_id, visit || '.1700000000' AS user_pseudo_id, 'WEB' AS platform, '1' AS stream_id,
       {'category': pick(['mobile', 'desktop'], visit, 'device'), 'operating_system': IF(browser = 'Safari', 'iOS', 'Windows'),
        'web_info': {'browser': browser}} AS device,
       {'country': pick(['Ireland', 'Ireland', 'Ireland', 'France', 'Spain'], visit, 'country')} AS geo,
       [pair('ga_session_id', NULL, visit, NULL), pair('source', split_part(origin, '/', 1), NULL, NULL),
        pair('medium', split_part(origin, '/', 2), NULL, NULL), pair('page_location', 'https://www.shop.example/', NULL, NULL)]
       || IF(has_items, [pair('value', NULL, NULL, price), pair('currency', 'EUR', NULL, NULL)], [])
       || IF(event_name = 'purchase', [pair('transaction_id', 'T' || visit, NULL, NULL)], [])
       || IF(has_items AND draw(visit, 'coupon') < 0.2, [pair('coupon', 'SPRING', NULL, NULL)], []) AS event_params,
       [pair('', NULL, NULL, NULL)][:0] AS user_properties,
       IF(has_items, [{'item_id': 'SKU' || (100 + visit::BIGINT % 40), 'item_name': 'Mug ' || visit::BIGINT % 40, 'price': price, 'quantity': 1}], []) AS items
FROM events;
