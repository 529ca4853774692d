"""The work of the change `ImportFile`: add the games of an old list or of a back-up."""
