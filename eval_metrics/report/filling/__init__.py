"""Fill the items of a layout with numbers from the engine."""
