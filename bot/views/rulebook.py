"""`/rules`: one topic to a screen, with a menu of the others."""

from bot.services.campaign.rules_lookup import Rulebook
from bot.views import buttons, reports
from bot.views.history import slug
from bot.views.message import File, Message, embed
from bot.views.text import DESCRIPTION, fitted


def topic(book: Rulebook, *, replaces: bool = False) -> Message:
    page, topics = book.page, [(str(number), name, "") for number, name in enumerate(book.topics)]
    rows = [buttons.RuleTopic(book.key).menu("Pick a topic", topics)]
    if book.others:
        others = [(key, title, "") for key, title in book.others.items()]
        rows.append(buttons.OtherRules().menu("Another game", others))
    if book.has_file:
        rows.append([buttons.RuleFile(book.key).drawn()])
    text = fitted(list(reports.outline(page.lines)), DESCRIPTION, "in the rule file")
    return Message(
        embed=embed(page.title, text, page.footer), rows=rows, private=True, replaces=replaces
    )


def rule_file(rule: tuple[str, str]) -> Message:
    title, toml = rule
    text = "Change it as you like, and attach it to /campaign create or /campaign rules."
    return Message(text, files=[File(f"{slug(title)}.toml", toml.encode())], private=True)
