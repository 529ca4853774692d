"""From one sheet's readings to its chances and its questions."""
