"""Random games, played against the real bot through SimCord.

`choosing` picks the moves from `samples`, from `scenes` and from the buttons on the `screen`. A
`Game` makes them, and `running` checks a promise after each and reports the shortest failing game.
"""
