"""A fake Discord on loopback, against which the bot runs as a real process.

    async with FakeDiscord() as fake, ForkServer() as forks:
        guild = fake.add_guild()
        table, gm = fake.add_channel(guild), fake.add_user(guild, manage_server=True)
        async with BotProcess(fake, directory, forks=forks) as bot:
            card = await fake.slash(gm, table, "character add", name="Vex").reply()

            taps = [fake.prepare.click(gm, card, label="Roll") for _ in range(2)]
            fake.deliver(*taps)
            print([await tap.acknowledged() for tap in taps])

            fault = fake.inject("lose_answer", route="send", times=1)
            await fault.hit()
            await bot.kill()
            await bot.start()
            await bot.ready()

Where to read on:
- `server.FakeDiscord`: acting as a user, temporary faults, late interactions and rate limits.
- `world.World`, its base: the app, servers, channels, users, and permanent faults.
- `interactions.Interaction` and `model.Message`: what the bot answered and posted.
- `process.BotProcess` and `process.ForkServer`: starting and killing the bot.

Not modelled: each route's own rate limit, the ban for invalid requests, gateway compression,
Components V2, mentions of roles, and whether a user may see a command or a channel. Mentions inside
code spans count as pings. Where Discord's docs are silent, the fake takes the harder case. For
example, `app_permissions` looks normal in a server with no bot user, and in a private thread that
the bot is not in.
"""

from .content import Attachment
from .faults import Fault, LoggedRequest
from .interactions import Interaction
from .model import Channel, Guild, Message, Role, User
from .process import BotExited, BotProcess, ForkServer
from .server import FakeDiscord

__all__ = [
    "Attachment",
    "BotExited",
    "BotProcess",
    "Channel",
    "FakeDiscord",
    "Fault",
    "ForkServer",
    "Guild",
    "Interaction",
    "LoggedRequest",
    "Message",
    "Role",
    "User",
]
