{# The staged rows, the CTEs that the Parts read, and the Parts. #}
{% import staging_file as vendor %}
{% import 'inventory/macros.sql' as inventory %}
{% import 'personal.sql' as personal %}
{{ sql.with_held() }}
{% filter trim %}{% include 'inventory/staged.sql' %}{% endfilter %}
{% for file in files %},

{% filter trim %}{% include 'inventory/' ~ file ~ '.sql' %}{% endfilter %}
{% endfor %}
