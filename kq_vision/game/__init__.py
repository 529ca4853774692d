"""Weigh what was read: one hand, the dice, the other sheets, and what is left to ask."""
