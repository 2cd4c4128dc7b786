import pytest

from placescout_common.web.problems import NotRead
from placescout_websites.scope import PORTALS, Owner, Scope, normalised

ALI = Owner(name="Ali Baba Döner", locality="Stuttgart")


@pytest.mark.parametrize(
    ("website", "own", "foreign"),
    [
        ("ali-baba.de/unser-laden", "http://www.ali-baba.de/karte", "https://ali-baba.de.evil.de/"),
        ("grill.de/de/index.php?lang=de&utm_source=g", "grill.de/karte", "shop.grill.de/karte"),
        ("me.github.io/ali", "me.github.io/ali/karte", "me.github.io/alis-nachbar/karte"),
        ("me.github.io/ali/index.html", "me.github.io/ali/k.pdf", "me.github.io/veli/k.pdf"),
        ("alibaba.github.io/ali-baba/", "alibaba.github.io/ali-baba/x", "alibaba.github.io/veli/"),
        ("essen.de/ali.html", "essen.de/uploads/karte.pdf", "essen.de/veli.html"),
        ("essen.de/speisekarte-ali", "essen.de/speisekarte-ali/2", "essen.de/speisekarte-veli"),
        ("essen.de/shop.php?id=1", "essen.de/shop.php?id=1&p=2", "essen.de/shop.php?id=2"),
        ("alibaba.de/filialen/ost", "alibaba.de/filialen/ost/karte", "alibaba.de/filialen/west"),
        ("alibaba.de/stuttgart/", "alibaba.de/stuttgart/karte", "alibaba.de/ulm/karte"),
        ("alibaba.de", "alibaba.de/standorte/stuttgart", "alibaba.de/standorte/ulm"),
        ("alibaba.de", "https://1.filesusr.com/karte.pdf", "https://veli.de/karte.pdf"),
    ],
)
def test_a_shop_has_its_own_part_of_a_host(website, own, foreign):
    scope = Scope.of(normalised(website), ALI)
    assert scope.admits_link(normalised(own), ALI)
    assert not scope.admits_link(normalised(foreign), ALI)


def test_portals_are_known_in_each_country_and_their_namesakes_are_not():
    assert all(map(PORTALS.search, ("m.facebook.com", "lieferando.at", "tripadvisor.co.uk")))
    assert not any(
        map(PORTALS.search, ("ali-takeaway.de", "sites.google.com", "speisekarte.ali.de"))
    )


def test_a_host_that_no_dns_could_name_is_refused_before_it_becomes_an_id():
    with pytest.raises(NotRead, match="malformed"):
        normalised(f"{'a.' * 600}de")
