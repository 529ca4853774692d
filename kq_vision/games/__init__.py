"""Many sheets, with no I/O: retakes, who played which game, rankings and their doubts."""
