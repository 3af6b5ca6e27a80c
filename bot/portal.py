"""Makes the app's invite link, and checks the app's settings in Discord's Developer Portal."""

from collections.abc import Iterator

import discord

# The permissions that the portal and discord.py name differently, by discord.py's name.
_PORTAL_NAMES = {"read_messages": "view_channels"}


def invite_url(client: discord.Client, permissions: discord.Permissions) -> str:
    """The link that adds the bot to a server. The client must have logged in."""
    assert client.application_id is not None
    return discord.utils.oauth_url(client.application_id, permissions=permissions)


def find_mistakes(app: discord.AppInfo, needed: discord.Permissions) -> Iterator[str]:
    """Yield a sentence for each wrong setting: the portal's page, what to change there, and why."""
    if app.interactions_endpoint_url:
        yield (
            "General Information: clear the Interactions Endpoint URL. "
            "Discord sends every command there, and none to this bot."
        )
    if not app.privacy_policy_url:
        yield "General Information: give a Privacy Policy URL. Discord's terms ask for one."
    if app.bot_require_code_grant:
        yield "Bot: turn off Requires OAuth2 Code Grant. With it, no invite link works."
    if app.user_integration_config:
        yield "Installation: untick User Install. The commands work only where the bot is a member."
        if not app.guild_integration_config:
            yield "Installation: tick Guild Install. Without it, no server can add the bot."
    # The defaults matter only to the Add App button, which a private app doesn't have.
    if app.bot_public and not app.custom_install_url:
        yield from _mistakes_in_install_defaults(app, needed)


def _mistakes_in_install_defaults(
    app: discord.AppInfo, needed: discord.Permissions
) -> Iterator[str]:
    servers = app.guild_integration_config
    defaults = (servers and servers.oauth2_install_params) or app.install_params
    if defaults is None:
        return
    if "bot" not in defaults.scopes:
        yield (
            "Installation: add the scope bot to Guild Install's default settings. "
            "Without it, Add App brings the commands but no bot, which can't remind anyone."
        )
    lacking = [name for name, lacks in needed & ~defaults.permissions if lacks]
    if lacking and not defaults.permissions.administrator:
        names = ", ".join(_PORTAL_NAMES.get(n, n).replace("_", " ").title() for n in lacking)
        yield f"Installation: add to Guild Install's default permissions: {names}."
