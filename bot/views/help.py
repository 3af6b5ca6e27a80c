"""The `/help` message: a first game in five lines, and a menu that covers every command."""

from bot.views import buttons, controls
from bot.views.controls import MenuEntry
from bot.views.message import Message, embed

TASKS = {
    "Play a first game": """\
1. GM: `/campaign create`, with a name and a ruleset.
2. Players: `/character add`, with a name. A form asks for the stats.
3. GM: `/status`, then tap **GM** and **+8h** until someone is tired.
4. Players: tap **Roll mine** on the card, and **Sleep** when you can.
5. **More** has the rest. `/undo` fixes a slip.""",
    "Add and change characters": """\
- `/character add` adds yours. The GM can add hidden NPCs, in copies.
- `/character import` reads a roster or a Foundry actor, and updates those who are here.
- `/character edit` renames, benches, reveals or hands over.
- `/character remove` takes them out.""",
    "Move time and roll": """\
- `/advance` moves time: `8h`, `dawn`, a date, or `next`.
- `/roll` rolls all of your tests, with my dice or yours.
- `/test` calls for a test now, or every so often.
- `/clock` ties game time to real time, or sets the date.
- `/remind` posts a note at a game time.""",
    "Sleep, rest and keep watch": """\
- `/sleep` lasts until rested, or as long as you say. `/wake` ends it.
- `/rest` is a break without sleep.
- `/watch` sets shifts, alone or in pairs, once or every day.
- `/routine` makes sleep a habit, with no command each time.""",
    "Drugs, harm and mistakes": """\
- `/effect` gives a drug, a trait or stasis, and saves presets.
- `/adjust` records Fatigue, END or hours awake from outside these rules.
- `/undo` takes back the last change.
- **GM**, then **Correct a die**, fixes a mistyped roll.""",
    "See how things stand": """\
- `/status` shows who is how tired, and what that costs them.
- `/forecast` gives the exact odds of lasting until a time.
- `/log` has who did what, with every die.
- `/rules` has the tables in force, and `/lookup` applies them to any stats.""",
    "Set up the campaign": """\
- `/campaign settings` has the pace, deadlines, secret rolls, the board and rule options.
- `/campaign calendar` gives it your world's dates and length of day.
- `/campaign rules` replaces its house rule with another file.
- `/campaign gm` adds or removes GMs.""",
    "Your reminders and your data": """\
- `/me` sets quiet hours, direct messages and rolling for you, or removes your data.
- `/export` saves the campaign as a file, and `/import` loads one.
- `/campaign move` brings it to another channel.
- `/campaign delete` ends it for good.
- `/help` is this.""",
}


def draw_help(privacy_policy: str | None, task: str | None = None) -> Message:
    """Return the help page for a task picked in the menu, or the first page if none was picked."""
    title = task if task in TASKS else next(iter(TASKS))
    rows = [buttons.HelpTask().to_menu("I want to…", [MenuEntry(name, name) for name in TASKS])]
    if privacy_policy:
        rows.append([controls.link_button("Privacy policy", privacy_policy)])
    return Message(
        embed=embed(title, TASKS[title]), rows=rows, private=True, replaces=task is not None
    )
