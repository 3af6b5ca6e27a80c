"""Runs `longwatch check`: tries each thing that the bot needs from Discord, and prints a line."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from bot import running
from bot.app import Longwatch
from bot.check import scenes
from bot.check.rehearsal import Rehearsal
from bot.check.trials import Channel, Failed, Trials
from bot.settings import Settings
from rules.wording import counted

NOT_TRIED = (
    "Only a person can try the rest. Start longwatch run, and use /help and /character add to see "
    "a private reply and a form."
)


class _CheckedBot(Longwatch):
    async def setup_hook(self) -> None:
        """Load the commands without uploading them to Discord, and send no reminders."""
        await self.database.open()
        await self.add_commands()


class _Results:
    def __init__(self) -> None:
        self.failures = 0

    def print(self, name: str, problems: list[str]) -> None:
        self.failures += len(problems)
        lines = [f"FAILED  {name}: {problem}" for problem in problems] or [f"ok      {name}"]
        print(*lines, sep="\n", flush=True)

    async def run(self, name: str, trial: Awaitable[list[str]]) -> None:
        try:
            self.print(name, await trial)
        except Failed as failed:
            self.print(name, [str(failed)])


def check(settings: Settings, channel_id: int) -> int:
    """Run every check, posting test messages in this channel. Return 0 if all passed, or else 1."""
    token = running.read_token(settings)
    running.start_logging(token, "WARNING")
    with TemporaryDirectory(prefix="longwatch-check-") as folder:
        # The real database is never opened, so this is safe beside a running bot.
        scratch = SecretStr(f"sqlite:///{Path(folder, 'check.db').as_posix()}")
        bot = _CheckedBot(settings.model_copy(update={"database_url": scratch}))
        failures = asyncio.run(_count_problems(bot, token, channel_id))
    if failures:
        print(f"\n{counted(failures, 'problem')} found.")
        return 1
    print(f"\nEverything worked. {NOT_TRIED}")
    return 0


async def _count_problems(bot: Longwatch, token: str, channel_id: int) -> int:
    """Log in, run every check and print its result. Return the number of problems found."""
    results, trials = _Results(), Trials(bot)
    async with bot:
        await running.log_in(bot, token)
        results.print(f"logging in as {bot.user}", [])
        await results.run("the Developer Portal", trials.check_portal())
        await results.run("the slash commands", trials.check_commands(bot.tree))
        try:
            channel = await trials.find_channel(channel_id)
        except Failed as failed:
            results.print(f"channel {channel_id}", [str(failed)])
            print("No message was tried.")
        else:
            await results.run(f"permissions in #{channel.name}", trials.check_permissions(channel))
            await _try_messages(bot, channel, trials, results)
    return results.failures


async def _try_messages(
    bot: Longwatch, channel: Channel, trials: Trials, results: _Results
) -> None:
    rehearsal = Rehearsal(bot, bot.campaigns, channel.guild.id, channel.id)
    await scenes.play(rehearsal, bot.settings.privacy_policy_url)
    print(f"\nPosting, editing and deleting {len(rehearsal.samples)} messages:")
    for name, message in rehearsal.samples:
        await results.run(name, trials.check_message(channel, message))
