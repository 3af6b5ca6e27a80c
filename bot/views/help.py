"""`/help`: a first game in five lines."""

from bot.views.message import Message, embed

_FIRST_GAME = """\
1. GM: `/campaign create`, with a name and a ruleset.
2. Players: `/character add`, with a name. A form asks for the stats.
3. GM: `/advance` by `30h`, or to `dawn`.
4. Players: tap **Roll mine** on the card.
5. `/sleep` and `/wake` as the story goes. `/status` shows who is tired; `/undo` fixes a slip."""

_MORE = {
    "Players": ("roll", "rest", "routine", "forecast", "me", "log", "rules", "lookup"),
    "GMs": ("watch", "effect", "adjust", "remind", "clock", "campaign", "export", "import"),
}


def help_card() -> Message:
    card = embed("Longwatch", _FIRST_GAME)
    for name, commands in _MORE.items():
        card.add_field(
            name=name, value=" ".join(f"`/{command}`" for command in commands), inline=False
        )
    return Message(embed=card, private=True)
