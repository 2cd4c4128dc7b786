"""Writes a simulated shop's site, in one of a few layouts and with prices that drift."""

from datetime import UTC, datetime

from placescout_simulator.shops import fixed_dice

BASE_DAY = datetime(2027, 1, 1, tzinfo=UTC)
STEP = 0.5
STEPS = 6
"""Prices rise by steps, and begin again after these, so they stay plausible in any year."""
DISHES = (
    ("Vom Drehspieß", "Dürüm", "im dünnen Fladen gerollt", 1.0),
    ("Vom Drehspieß", "Dönerteller", "mit Pommes oder Reis", 5.0),
    ("Vom Drehspieß", "Dönerbox", "mit Pommes und Soße", -0.5),
    ("Vegetarisch", "Falafel im Brot", "aus Kichererbsen, mit Hummus", -0.5),
    ("Vegetarisch", "Halloumi Dürüm", "mit gegrilltem Käse", 0.5),
    ("Vegetarisch", "Linsensuppe", "mit Zitrone und Brot", -2.0),
    ("Aus dem Ofen", "Lahmacun", "mit Salat", -1.0),
    ("Aus dem Ofen", "Pide mit Spinat", "und Schafskäse", 2.0),
    ("Aus dem Ofen", "Pizza Margherita", "mit Tomaten und Mozzarella", 1.5),
    ("Zum Schluss", "Baklava", "mit Pistazien", -3.5),
    ("Zum Schluss", "Ayran", "hausgemacht", -4.5),
)
WELCOMES = (
    "Wir backen unser Brot jeden Morgen selbst.",
    "Bei uns gibt es auch vegane Gerichte und frischen Salat.",
    "Unser Fleisch ist halal und kommt aus der Region.",
    "Im Sommer sitzt man bei uns draußen unter Bäumen.",
    "Wir liefern auch für Feiern und Büros.",
)
LAYOUTS = (
    ("<table>{}</table>", "<tr><td>{name}</td><td>{about}</td><td>{price} €</td></tr>"),
    ("<ul>{}</ul>", "<li><b>{name}</b> <small>{about}</small> <span>{price} €</span></li>"),
    ("{}", '<div class="dish"><h3>{name}</h3><p>{about}</p><span>€ {price}</span></div>'),
)


class ShopSite:
    def __init__(self, host: str, now: datetime, price: float | None = None) -> None:
        dice = fixed_dice(host, "site")
        self._host = host
        self._kind = dice.choices(("plain", "one page", "no menu", "shy"), (14, 3, 2, 1))[0]
        self._menu_path = dice.choice(("/speisekarte", "/menu.html", "/karte/"))
        self._layout = dice.choice(LAYOUTS)
        self._name = dice.choice(("Döner Kebab", "Döner im Brot", "Döner"))
        self._dishes = [dish for dish in DISHES if dice.random() < 0.7]
        self._welcome = " ".join(dice.sample(WELCOMES, 2))
        self._photos = dice.randint(1, 2)
        self._has_robots = dice.random() < 0.7
        self._base, days_a_step = dice.choice((6, 6.5, 6.5, 7, 7, 7.5)), dice.randint(50, 120)
        days = (now - BASE_DAY).days + days_a_step + dice.randrange(days_a_step)
        self.price = price or self._base + STEP * (days // days_a_step % STEPS)

    @property
    def shows_price(self) -> bool:
        return self._kind in ("plain", "one page")

    @property
    def robots(self) -> str | None:
        if self._kind == "shy":
            return "User-agent: *\nDisallow: /\n"
        return "User-agent: *\nDisallow: /intern/\n" if self._has_robots else None

    def page(self, path: str) -> str | None:
        if path == "/":
            photos = (f'<img src="/bilder/foto-{n}.jpg" alt="">' for n in range(self._photos))
            menu = self._menu() if self._kind == "one page" else ""
            return self._framed("Willkommen", f"<p>{self._welcome}</p>{''.join(photos)}{menu}")
        if path == "/kontakt":
            return self._framed("Kontakt", "<p>Wir sind täglich bis spät am Abend für Sie da.</p>")
        if path == self._menu_path and self._kind in ("plain", "shy"):
            return self._framed("Speisekarte", self._menu())
        return None

    def _menu(self) -> str:
        frame, row = self._layout
        sections = {"Vom Drehspieß": [(self._name, "mit Salat und Soße", self.price)]}
        for section, name, about, more in self._dishes:
            sections.setdefault(section, []).append((name, about, self._base + more))
        return "".join(
            f"<h2>{section}</h2>"
            + frame.format(
                "".join(
                    row.format(name=name, about=about, price=f"{price:.2f}".replace(".", ","))
                    for name, about, price in dishes
                )
            )
            for section, dishes in sections.items()
        )

    def _framed(self, title: str, body: str) -> str:
        has_menu_page = self._kind in ("plain", "shy")
        menu = f'<a href="{self._menu_path}">Speisekarte</a>' if has_menu_page else ""
        return (
            f'<!doctype html><html lang="de"><meta charset="utf-8"><title>{title}</title>'
            f'<nav><a href="/"><img src="/logo.png" alt="Start"></a> {menu} '
            f'<a href="/kontakt">Kontakt</a></nav><main><h1>{title}</h1>{body}</main>'
            "<footer>Diese Seite ist simuliert.</footer></html>"
        )
