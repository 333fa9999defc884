"""How the experiment was run: what a row is, what was drawn, with what chance, and which outcome is good."""
