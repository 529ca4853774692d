"""Find photo files, decode them, and tell when they were taken.

`folders.find_photos` turns the paths that a person names into `Source`s, each of which says where
one photo is. `Source.open` decodes the photo into a `Photo`, which the vision stages work on.
"""
