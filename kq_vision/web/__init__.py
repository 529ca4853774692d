"""The page and its routes. It keeps no state: each request reads or edits the scorebook."""
