"""Many sheets: retakes, who played which game, rankings and their doubts."""
