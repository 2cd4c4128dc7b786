"""Prints the dependencies and those of the named extras, for a layer that outlasts code changes."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
print(*project["dependencies"], sep="\n")
for extra in filter(None, ",".join(sys.argv[1:]).split(",")):
    print(*project["optional-dependencies"][extra], sep="\n")
