"""The driver that runs the loops, and the glue that compiles them."""
