"""The app's settings in the Developer Portal, and its commands as Discord returns them."""

from .basics import Json, snowflake
from .model import BOT, EVERYDAY_PERMISSIONS

# The keys of `integration_types_config` and `authorizing_integration_owners`.
GUILD_INSTALL, USER_INSTALL = "0", "1"


def sound_application() -> Json:
    """An app that is set up as docs/hosting.md says."""
    defaults = {
        "scopes": ["applications.commands", "bot"],
        "permissions": str(EVERYDAY_PERMISSIONS),
    }
    return {
        "id": str(BOT.id),
        "name": BOT.name,
        "description": "",
        "icon": None,
        "bot_public": True,
        "bot_require_code_grant": False,
        "owner": BOT.payload(),
        "verify_key": "",
        "interactions_endpoint_url": None,
        "privacy_policy_url": "https://example.org/privacy",
        "integration_types_config": {GUILD_INSTALL: {"oauth2_install_params": defaults}},
    }


def as_registered(command: Json, old_id: str | None) -> Json:
    """A command as Discord stores it: with ids, permissions as text, and no default values."""
    permissions = command.get("default_member_permissions")
    return _without_defaults(command) | {
        "id": old_id or str(snowflake()),
        "application_id": str(BOT.id),
        "version": str(snowflake()),
        "default_member_permissions": None if permissions is None else str(permissions),
        "nsfw": command.get("nsfw", False),
    }


def _without_defaults(part: Json) -> Json:
    kept = {key: value for key, value in part.items() if key != "options"}
    if not kept.get("required"):
        kept.pop("required", None)
    if part.get("options"):
        kept["options"] = [_without_defaults(option) for option in part["options"]]
    return kept
