"""The tasks of the MGMP paper, as seeded generators, with its ablations and BIT* beside them."""
