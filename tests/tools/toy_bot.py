"""A small bot with no storage, for testing the loopback Discord."""

import asyncio
import io
import json
import os

import discord
from discord import app_commands, ui
from discord.ext import commands

toy = app_commands.Group(name="toy", description="Try the fake")


class Form(ui.Modal, title="Form"):
    name = ui.Label(text="Name", component=ui.TextInput())
    owner = ui.Label(text="Owner", component=ui.UserSelect())

    async def on_submit(self, interaction: discord.Interaction) -> None:
        answer = f"{self.name.component.value} of {self.owner.component.values[0].name}"
        await interaction.response.send_message(answer, ephemeral=True)


class Card(ui.View):
    def __init__(self) -> None:
        super().__init__(timeout=None)

    @ui.button(label="Tap", custom_id="tap")
    async def tap(self, interaction: discord.Interaction, _: ui.Button) -> None:
        await interaction.response.edit_message(content=f"tapped in {os.getpid()}")

    @ui.button(label="Form", custom_id="form")
    async def form(self, interaction: discord.Interaction, _: ui.Button) -> None:
        await interaction.response.send_modal(Form())

    @ui.select(custom_id="pick", options=[discord.SelectOption(label="Red", value="r")])
    async def pick(self, interaction: discord.Interaction, menu: ui.Select) -> None:
        await interaction.response.defer()
        await interaction.edit_original_response(content=menu.values[0])
        await interaction.followup.send("picked", ephemeral=True)


class Menus(ui.View):
    @ui.select(cls=ui.UserSelect, placeholder="Users", max_values=2)
    async def users(self, interaction: discord.Interaction, menu: ui.UserSelect) -> None:
        await interaction.response.send_message(" ".join(u.display_name for u in menu.values))


@toy.command()
async def menus(interaction: discord.Interaction) -> None:
    await interaction.response.send_message(view=Menus())


@toy.command()
async def where(interaction: discord.Interaction) -> None:
    """Say what the bot can tell of this place."""
    guild, held = interaction.client.get_guild(interaction.guild_id), interaction.app_permissions
    facts = {
        "kind": interaction.channel.type.name,
        "installed": interaction.is_guild_integration(),
        "member": guild is not None,
        "cached": bool(guild and guild.get_channel_or_thread(interaction.channel_id)),
        "lacks": [name for name in ("view_channel", "connect") if not getattr(held, name)],
        "age": (discord.utils.utcnow() - interaction.created_at).total_seconds(),
    }
    await interaction.response.send_message(json.dumps(facts), ephemeral=True)


@toy.command()
async def search(interaction: discord.Interaction, name: str) -> None:
    found = await interaction.guild.query_members(name, cache=False)
    await interaction.response.send_message(str([member.name for member in found]))


@toy.command()
async def flood(interaction: discord.Interaction, count: int) -> None:
    await interaction.response.defer(ephemeral=True)
    await asyncio.gather(*(interaction.channel.send(str(n)) for n in range(count)))
    await interaction.followup.send("done")


@toy.command()
async def upload(interaction: discord.Interaction, size: int, defer: bool) -> None:
    file = discord.File(io.BytesIO(bytes(size)), "zeros")
    if defer:
        await interaction.response.defer()
    await (interaction.followup.send if defer else interaction.response.send_message)(file=file)


@toy.command()
async def card(interaction: discord.Interaction) -> None:
    embed = discord.Embed(title="Card").add_field(name="Field", value="Value")
    await interaction.response.send_message(embed=embed, view=Card())


@toy.command()
async def copy(interaction: discord.Interaction, file: discord.Attachment, times: int) -> None:
    await interaction.response.defer(ephemeral=True)
    await interaction.followup.send("copy" * times, file=await file.to_file())


@toy.command()
async def post(
    interaction: discord.Interaction,
    text: str,
    nonce: str | None = None,
    ping: discord.User | None = None,
    direct: bool = False,
    edit: str | None = None,
) -> None:
    """Send or edit a message, and report Discord's refusal if any."""
    await interaction.response.defer(ephemeral=True)
    channel = interaction.client.get_partial_messageable(interaction.channel_id)
    mentions = discord.AllowedMentions(everyone=False, roles=False, users=[ping] if ping else [])
    try:
        if edit:
            await channel.get_partial_message(int(edit)).edit(
                content=text, allowed_mentions=mentions
            )
        else:
            target, view = (interaction.user, Card()) if direct else (channel, None)
            await target.send(text, nonce=nonce, allowed_mentions=mentions, view=view)
    except discord.HTTPException as error:
        await interaction.followup.send(f"{error.status} {error.code}")
    else:
        await interaction.followup.send("done")


@post.autocomplete("text")
async def shout(_: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=typed.upper(), value=typed)]


class ToyBot(commands.AutoShardedBot):
    async def setup_hook(self) -> None:
        self.add_view(Card())
        self.tree.add_command(toy)
        await self.tree.sync()


def main(_: list[str]) -> None:
    shards = {}
    if "SHARD_IDS" in os.environ:
        shards["shard_count"] = int(os.environ["SHARD_COUNT"])
        shards["shard_ids"] = [int(each) for each in os.environ["SHARD_IDS"].split(",")]
    bot = ToyBot(commands.when_mentioned, intents=discord.Intents(guilds=True), **shards)
    bot.run(os.environ["DISCORD_TOKEN"])
