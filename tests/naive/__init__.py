"""Slow twins that enumerate from the definitions. They import nothing from ratkern."""
