"""What a person can do: scan, keep, change, review, import and undo.

The commands, the page and the library all call this package, so each rule is here once. Start with
`scan.py`, which lists the steps of a scan, and with `changes/`, which lists all possible changes.
"""
