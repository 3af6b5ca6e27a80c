"""What a user's Discord app does: turn typing and tapping into interactions.

A mistake of the caller's, such as an unknown command or a disabled button, raises LookupError.
"""

from collections.abc import Mapping, Sequence

from discord import AppCommandOptionType, ComponentType, InteractionType

from .basics import Json
from .content import Attachment
from .interactions import Interaction
from .model import Channel, Message, Role, User

Value = str | int | float | bool | User | Role | Attachment

# The key of an interaction's `resolved` data under which each type of value is described.
_KINDS = {User: "users", Role: "roles", Attachment: "attachments"}
_NUMBERS = {AppCommandOptionType.integer.value: int, AppCommandOptionType.number.value: float}


class Client:
    """Builds interactions without sending them. `FakeDiscord.deliver` sends them."""

    def __init__(self, commands: list[Json]) -> None:
        self._commands = commands

    def slash(self, user: User, channel: Channel, command: str, /, **options: Value) -> Interaction:
        """Run a command such as "character add". An option that is None is left out."""
        data = self._command_data(channel, command, options, focused=None)
        return Interaction(InteractionType.application_command, user, channel, data)

    def autocomplete(
        self,
        user: User,
        channel: Channel,
        command: str,
        option: str,
        typed: str = "",
        /,
        **others: Value,
    ) -> Interaction:
        """Type into one option, with the others already filled in."""
        data = self._command_data(channel, command, others | {option: typed}, focused=option)
        return Interaction(InteractionType.autocomplete, user, channel, data)

    def click(
        self,
        user: User,
        message: Message,
        label: str | None = None,
        *,
        custom_id: str | None = None,
    ) -> Interaction:
        """Tap the first enabled button whose label is, or else contains, `label`.

        A `custom_id` is sent unchecked, as from an app that still shows an old card.
        """
        if custom_id is None:
            buttons = [each for each in _enabled_controls(message) if "style" in each]
            custom_id = _find_by_label(buttons, label or "")["custom_id"]
        data = {"custom_id": custom_id, "component_type": ComponentType.button.value}
        return Interaction(InteractionType.component, user, message.channel, data, message)

    def select(
        self, user: User, message: Message, *picks: Value, placeholder: str = ""
    ) -> Interaction:
        """Pick options (by value or label) or users in the first menu that fits."""
        menus = [each for each in _enabled_controls(message) if "style" not in each]
        menu = _find_by_label(menus, placeholder, key="placeholder")
        resolved: Json = {}
        data = {
            "custom_id": menu["custom_id"],
            "component_type": menu["type"],
            "values": _picked_values(menu, picks, message.channel, resolved),
        }
        # discord.py reads the picks from `resolved` whenever it is present, even if empty.
        if resolved:
            data["resolved"] = resolved
        return Interaction(InteractionType.component, user, message.channel, data, message)

    def submit_modal(
        self, opened: Interaction, answers: Mapping[str, Value | list[Value]] | None = None
    ) -> Interaction:
        """Submit the modal that answered `opened`. Answers go by label; the rest keep defaults."""
        if opened.modal is None:
            raise LookupError("The interaction has not been answered with a modal")
        labels = [each for each in opened.modal["components"] if "component" in each]
        given = {
            _find_by_label(labels, label)["component"]["custom_id"]: answer
            for label, answer in (answers or {}).items()
        }
        resolved: Json = {}
        components = []
        for label in labels:
            control = label["component"]
            filled = {"type": control["type"], "custom_id": control["custom_id"]}
            if control["type"] == ComponentType.text_input.value:
                filled["value"] = str(given.get(control["custom_id"], control.get("value") or ""))
            else:
                preset = [each["value"] for each in control.get("options", ()) if each["default"]]
                answer = given.get(control["custom_id"], preset)
                picks = answer if isinstance(answer, list) else [answer]
                filled["values"] = _picked_values(control, picks, opened.channel, resolved)
            components.append({"type": label["type"], "component": filled})
        data = {
            "custom_id": opened.modal["custom_id"],
            "components": components,
            "resolved": resolved,
        }
        return Interaction(
            InteractionType.modal_submit, opened.user, opened.channel, data, opened.source
        )

    def _command_data(
        self, channel: Channel, command: str, values: Mapping[str, Value], focused: str | None
    ) -> Json:
        name, *subcommands = command.split()
        spec = _find_by_name(self._commands, name)
        resolved: Json = {}
        options: list[Json] = []
        data = {"id": spec["id"], "name": name, "type": 1, "options": options, "resolved": resolved}
        for name in subcommands:
            spec = _find_by_name(spec.get("options", []), name)
            options.append({"name": name, "type": spec["type"], "options": []})
            options = options[-1]["options"]
        declared = spec.get("options", [])
        for name, value in values.items():
            option = {"name": name, "type": _find_by_name(declared, name)["type"]}
            if name == focused:
                options.append(option | {"value": value, "focused": True})
            elif option["type"] == AppCommandOptionType.boolean.value and value is not None:
                options.append(option | {"value": bool(value)})
            elif value is not None:
                convert = _NUMBERS.get(option["type"], str)
                options.append(option | {"value": convert(_resolve(value, channel, resolved))})
        for option in declared:
            if option.get("required") and not focused and values.get(option["name"]) is None:
                raise LookupError(f"/{command} requires {option['name']}")
        return data


def _find_by_name(specs: list[Json], name: str) -> Json:
    for spec in specs:
        if spec["name"] == name:
            return spec
    raise LookupError(f"No {name!r} among {[spec['name'] for spec in specs]}")


def _find_by_label(items: list[Json], wanted: str, key: str = "label") -> Json:
    labels = [item.get(key) or "" for item in items]
    if wanted and wanted in labels:
        return items[labels.index(wanted)]
    for item, label in zip(items, labels, strict=True):
        if wanted in label:
            return item
    raise LookupError(f"No {wanted!r} among {labels}")


def _enabled_controls(message: Message) -> list[Json]:
    return [each for each in message.controls if "custom_id" in each and not each.get("disabled")]


def _picked_values(
    menu: Json, picks: Sequence[Value], channel: Channel, resolved: Json
) -> list[Value]:
    if len(picks) > (most := menu.get("max_values", 1)):
        raise LookupError(f"The menu takes at most {most}")
    if "options" not in menu:
        if not all(isinstance(pick, User) for pick in picks):
            raise LookupError(f"A menu of users doesn't offer {picks}")
        return [_resolve(pick, channel, resolved) for pick in picks]
    values = {option["value"] for option in menu["options"]}
    return [
        pick if pick in values else _find_by_label(menu["options"], pick)["value"] for pick in picks
    ]


def _resolve(value: Value, channel: Channel, resolved: Json) -> Value:
    """Send a user, role or file as its id, and describe it in `resolved`."""
    kind = _KINDS.get(type(value))
    if kind is None:
        return value
    key = str(value.id)
    resolved.setdefault(kind, {})[key] = value.payload()
    if channel.guild and value in channel.guild.members:
        resolved.setdefault("members", {})[key] = channel.guild.member_payload(value)
    return key
