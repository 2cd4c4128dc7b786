"""The directory over time. Calculations give data, and only `wording` makes sentences of it."""
