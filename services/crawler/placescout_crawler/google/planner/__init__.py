"""Plans which rectangles to buy, so that nearly every paid page is full. There is no I/O here."""
