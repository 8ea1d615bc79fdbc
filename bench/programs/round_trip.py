"""Writes records as JSON and reads them back. Run it with PYTHONMALLOC=malloc."""

import json
import sys

count = int(sys.argv[1]) if len(sys.argv) > 1 else 40_000
records = [
    {
        "id": n,
        "name": f"user {n}",
        "tags": [f"tag {n % k}" for k in (3, 5, 7)],
        "score": n / 7,
    }
    for n in range(count)
]
for _ in range(3):
    records = json.loads(json.dumps(records))
print(len(records))
