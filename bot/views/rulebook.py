"""The `/rules` message: one topic of a game's rules at a time, with a menu of the other topics."""

from bot.services.campaign.rules_lookup import Rulebook
from bot.views import buttons, reports
from bot.views.controls import MenuEntry
from bot.views.history import file_name_for
from bot.views.message import File, Message, embed
from bot.views.text import DESCRIPTION, fit_lines


def draw_topic(book: Rulebook, *, replaces: bool = False) -> Message:
    page, topics = (
        book.page,
        [MenuEntry(str(number), name) for number, name in enumerate(book.topics)],
    )
    rows = [buttons.RuleTopic(book.key).to_menu("Pick a topic", topics)]
    if book.others:
        others = [MenuEntry(key, title) for key, title in book.others.items()]
        rows.append(buttons.OtherRules().to_menu("Another game", others))
    if book.has_file:
        rows.append([buttons.RuleFile(book.key).to_control()])
    text = fit_lines(list(reports.lines_as_outline(page.lines)), DESCRIPTION, "in the rule file")
    return Message(
        embed=embed(page.title, text, page.footer), rows=rows, private=True, replaces=replaces
    )


def draw_rule_file(rule: tuple[str, str]) -> Message:
    title, toml = rule
    text = "Change it as you like, and attach it to /campaign create or /campaign rules."
    return Message(text, files=[File(f"{file_name_for(title)}.toml", toml.encode())], private=True)
