{# Finds, redacts and hashes personal values, so that none has to leave the warehouse.

   Three tests, each stricter than the last:
     is_flagged    surely personal, and a D13 hit
     is_personal   that, or shaped like it; for campaigns and sources, whose numeric IDs must stay
     is_harmless   safe to quote as a value, an event's name or a key

   The patterns are for lower-case text. They keep to POSIX syntax, which has no lookaround. #}

{# ---- What is flagged #}

{% set encoded_letter = '%[89a-f][0-9a-f]' %}
{% set email_pattern = '[^[:space:]/@:=,;("\'<](@|%40|%2540)(([^[:space:][:punct:]]|-|' ~ encoded_letter ~ ')+[.])+'
                       ~ '([^[:space:][:punct:][:digit:]]|' ~ encoded_letter ~ '){2}' %}
{% set american_phone = '(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}' %}
{% set phone_pattern = [
  '(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)',
  '(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)',
  '(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)',
  '(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])' ~ american_phone ~ '([^0-9a-z._-]|[.]( |$)|$)',
  '(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)',
  '(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}',
] | join('|') %}
{% set secret_pattern = '[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]' %}
{% set ssn_pattern = '(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)' %}

{# A version's parts are small, so an address needs a high first part (H, from 32 up), or a high second and one more. #}
{% set octet, high_octet = '(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])', '(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])' %}
{% set ip_pattern = [
  '(^|[^0-9a-z./_@-]|ip[_-])(H.N.N.N|N.H.(H.N|N.H))([^0-9a-z._-]|[.]( |$)|$)'
    | replace('H.', 'H[.]') | replace('N.', 'N[.]') | replace('H', high_octet) | replace('N', octet),
  '(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])',
] | join('|') %}
{% set flagged_pattern = [email_pattern, secret_pattern, phone_pattern, ssn_pattern, ip_pattern] | join('|') %}

{# Image and script names, @handles in encoded paths, coordinates, values that were already scrubbed,
   toll-free numbers, private networks, and versions such as 120.0.0.0. #}
{% set look_alike_pattern = [
  '(@|%40)[a-z0-9._-]*[.](png|jpe?g|gif|svg|webp|avif|ico|m?js|css|json)([^a-z.]|$)',
  '%2f(@|%40)',
  '[+][0-9]+[.][0-9]{5,}|[+][0-9]{5,}[.][0-9]+',
  '=(true|false|yes|no|null|undefined|0|1|([[(]|%5b)?redacted[^&#]*)([&#]|$)',
  '(^|[^0-9 +(.-]|[^0-9][ .-])((([+]|%2b|00)?1([ .-]|%20)?)?[(]?8(00|33|44|55|66|77|88)|(0|([+]|%2b|00)44 ?)80[08])([ ).-]|%20){0,2}[0-9]{3}([ .-]|%20)?[0-9]{4}([^0-9@]|$)',
  '(^|[^0-9.])((10|127)[.][0-9]+|192[.]168|169[.]254|172[.](1[6-9]|2[0-9]|3[01])|255[.]255|[0-9]+[.]0[.]0)[.][0-9]{1,3}([.][0-9]{1,3})?([^0-9@.]|$)',
] | join('|') %}

{# Keys under which four dotted numbers are a version, and the address that a vendor adds by itself. #}
{% set no_ip_key_pattern = 'version|build|release|firmware|sdk|user.?agent|(^|_)(ver|os|app|browser)$|^[$]ip$' %}

{# Look-alikes are rare, so they are removed only from text that has already matched. #}
{% macro confirmed(text, pattern, look_alikes=none) -%}
CASE WHEN {{ sql.matches('LOWER(' ~ text ~ ')', pattern) }}
     THEN {{ sql.matches(sql.replace_all('LOWER(' ~ text ~ ')', look_alikes or sql.pattern(look_alike_pattern, 'look_alike_pattern'), "'&'"), pattern) }}
     ELSE FALSE END
{%- endmacro %}

{% macro is_email(text) %}{{ confirmed(text, sql.pattern(email_pattern, 'email_pattern')) }}{% endmacro %}

{% macro is_flagged(text) %}{{ confirmed(text, sql.pattern(flagged_pattern, 'flagged_pattern')) }}{% endmacro %}

{# Segment turns the key ada@gmail.com into the column ada_gmail_com. #}
{% set mail_domains = '(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)' %}
{% set rewritten_email_pattern = '[a-z0-9]_' ~ mail_domains ~ '$' %}

{% macro is_flagged_name(name) %}{{ confirmed(name, sql.pattern(flagged_pattern ~ '|' ~ rewritten_email_pattern, 'flagged_name_pattern')) }}{% endmacro %}

{# ---- Cards. One numeric ID in ten passes the checksum too, so merge/personal_rows.sql decides which keys hold cards. #}

{% set number_start, number_end = '(^|[^0-9a-z./-])', '([^0-9a-z.-]|[.]( |$)|$)' %}
{% set long_number = '[0-9]{14,16}|[0-9]{4}([ -][0-9]{4}){3}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5}' %}
{% set long_number_pattern = number_start ~ '(' ~ long_number ~ ')' ~ number_end %}
{% set card_number = '(4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}'
                     ~ '|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}' %}

{# The digits of the first number that has a card's length and an issuer's prefix, padded to 16. #}
{% macro card_digits(text) -%}
{% set found = sql.first_match('LOWER(' ~ text ~ ')', sql.pattern(number_start ~ '(' ~ card_number ~ ')' ~ number_end, 'card_pattern')) %}
LPAD({{ sql.replace_all(found, "'[^0-9]'", "''") }}, 16, '0')
{%- endmacro %}

{# Luhn's: every second digit is doubled, and a result of two digits is their sum. #}
{% macro passes_checksum(digits) -%}
MOD({% for place in range(1, 17) %}{% set digit = 'SUBSTR(' ~ digits ~ ', ' ~ place ~ ', 1)' %}
{{- sql.as_integer('TRANSLATE(' ~ digit ~ ", '123456789', '246813579')" if place is odd else digit) }}{{ '\n    + ' if not loop.last }}{% endfor %}, 10) = 0
{%- endmacro %}

{# What a key's value holds, or NULL. Only text that has matched is matched again. #}
{% macro kind(text, key) -%}
{% set remainder = sql.replace_all('LOWER(' ~ text ~ ')', sql.pattern(look_alike_pattern, 'look_alike_pattern'), "'&'") %}
CASE WHEN NOT {{ sql.matches('LOWER(' ~ text ~ ')', sql.pattern(flagged_pattern ~ '|' ~ long_number_pattern, 'any_pattern')) }} THEN NULL
     {% for name, pattern in [('email', email_pattern), ('query_key', secret_pattern), ('phone', phone_pattern), ('ssn', ssn_pattern)] %}
     WHEN {{ sql.matches(remainder, sql.pattern(pattern, name ~ '_pattern')) }} THEN '{{ name }}'
     {% endfor %}
     WHEN {{ sql.matches(remainder, sql.pattern(ip_pattern, 'ip_pattern')) }}
          AND NOT {{ sql.matches('LOWER(' ~ key ~ ')', sql.pattern(no_ip_key_pattern, 'no_ip_key_pattern')) }} THEN 'ip'
     WHEN {{ sql.matches('LOWER(' ~ text ~ ')', sql.pattern(long_number_pattern, 'long_number_pattern')) }} THEN 'long_number' END
{%- endmacro %}

{# ---- What is quoted #}

{# A campaign such as brand_001_03_2026 ends in a year, and is no social security number. #}
{% set personal_pattern = [
  flagged_pattern,
  rewritten_email_pattern,
  '(^|[^0-9a-z])(' ~ [card_number, american_phone, '[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2}'] | join('|') ~ ')([^0-9a-z]|$)',
] | join('|') %}

{% macro is_personal(text) %}{{ confirmed(text, sql.pattern(personal_pattern, 'personal_pattern')) }}{% endmacro %}

{% macro redacted(text) %}CASE WHEN {{ is_personal(text) }} THEN '[redacted]' ELSE {{ text }} END{% endmacro %}

{# Unicode's spaces and dashes, as what lies outside the ranges of letters. Written out, pasting could alter them. #}
{% set space_or_dash = '[^!-~¡-ῼぁ-힣]' %}

{# Any address, a long number, a token, a link's query, a street, or a domain with its dots rewritten. #}
{% set doubtful_pattern = [
  '[^[:space:]](@|＠|%40|%2540)[^[:space:]]',
  '[a-z0-9]( at | @ | ?[[(]at[])] ?|&#64;)[a-z0-9-]+[.][a-z]{2}',
  '[0-9０-９]{7}|[0-9０-９](([()./_-]|' ~ space_or_dash ~ '){0,2}[0-9０-９]){7}',
  '(^|[^0-9a-z.])[0-9]{1,3}([.][0-9]{1,3}){3}|(^|[^0-9a-z])[2f][0-9a-f]{3}(:[0-9a-f]{1,4})*::|([0-9a-f]{1,4}:){5}',
  '([a-z]+[0-9]+){5}|[0-9a-f]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}',
  '[?&][a-z0-9_-]+=',
  '(^|, | at )[0-9]+[a-z]?,? ([a-z]+ ){1,3}(street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd)([^a-z]|$)',
  '[a-z0-9]_[a-z0-9]+_(com|edu|gov|(co|com|ac|org)_(uk|au|nz|br|jp|za|mx))$',
  '[a-z0-9]_(' ~ mail_domains ~ '|mail_ru|orange_fr|t_online_de|libero_it|qq_com|comcast_net)(_|$)',
] | join('|') %}
{# Dates and times, versions, ranges such as 1001-5000, and round amounts. #}
{% set ordinary_pattern = [
  '(^|[^0-9])((19|20)[0-9]{2}[./_-]?(0[1-9]|1[0-2])[./_-]?[0-3][0-9]|[0-3]?[0-9][./-][0-3]?[0-9][./-](19|20)[0-9]{2})([t ][0-2][0-9]:[0-9:.]+|[^0-9]|$)',
  '(^|[^0-9a-z])v[0-9]{1,4}([.][0-9]{1,4})+',
  '(^|[^0-9 ._-]|[^0-9][ _])([0-9]{1,6} ?[_–-] ?[0-9]{1,3}(000|999)|20[0-9]{2}[/_–-]20[0-9]{2}|[0-9]{1,3}0{5,6})$',
  '@[1-4]x[.]',
] | join('|') %}
{# Only keys are rewritten by Segment, and only values are free text. `total_revenue_net` is no address. #}
{% set doubtful_as = {
  'event': [],
  'property': ['[a-z0-9]_[a-z0-9]+_(org|net|io)$'],
  'value': ['([^ ]+ +){8}'],
} %}
{% set ordinary_as = {
  'property': ['^(is|has|in)_|_(new|parent|current|to|from|per|by|of|in|revenue|amount|price|total|value|sales|cost|disk)_(org|net|io)$'],
} %}

{# `role` is event, property or value. #}
{% macro is_harmless(text, role) -%}
{% set doubtful = sql.pattern(([doubtful_pattern] + doubtful_as[role]) | join('|'), 'doubtful_' ~ role ~ '_pattern') %}
{% set ordinary = sql.pattern(([ordinary_pattern] + ordinary_as.get(role, [])) | join('|'), 'ordinary_pattern') %}
NOT ({{ is_personal(text) | indent(5) }}
     OR {{ confirmed(text, doubtful, ordinary) | indent(8) }})
{%- endmacro %}

{# ---- Hashes #}

{# `||` keeps NULL as NULL, where CONCAT would hash the salt alone. #}
{% macro hashed(text, salt) %}{{ sql.hash((salt | bind('salt')) ~ ' || ' ~ text) }}{% endmacro %}
