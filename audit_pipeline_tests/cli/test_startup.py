import subprocess
import sys


def test_arrow_starts_without_pandas_and_still_makes_data_frames():
    script = """
import sys
import pyarrow as pa
from audit_pipeline.cli.startup import start_arrow_without_pandas

start_arrow_without_pandas()
table = pa.table({"event": ["purchase"]})
print("pandas" in sys.modules, table.to_pandas()["event"].tolist())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "False ['purchase']\n"


def test_an_audit_that_sends_nothing_loads_no_http_client():
    imports = "import sys, audit_pipeline.cli.auditing, audit_pipeline.rules.catalog as catalog"
    code = f"{imports}; catalog.all_rules(); sys.exit('httpx' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
