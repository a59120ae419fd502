"""Prints the data that an HTML report holds."""

import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text(encoding="utf-8")
print(text.split('id="data">', 1)[1].split("</script>", 1)[0])
