"""HTTP for addresses that strangers chose: shops' sites and their pictures."""
