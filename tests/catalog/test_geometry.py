from hypothesis import given
from hypothesis import strategies as st

from placescout_catalog.geometry import Point, metres_between

points = st.builds(Point, st.floats(-90, 90), st.floats(-180, 180))


@given(points, points)
def test_the_surroundings_hold_every_point_within_reach(centre, other):
    boxes = centre.surroundings(metres_between(centre, other) + 1)
    assert any(box.contains(*other) for box in boxes)
