"""The parts of `ratkern demo`. Each module has `run()`, which makes seeded data and prints."""
