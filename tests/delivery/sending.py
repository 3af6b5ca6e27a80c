"""What the bot has asked of SimCord."""

from tests.table import controls

SEND = ("POST", "/channels/*/messages")


def sends(table):
    requests = table.env.http_requests
    return [r for r in requests if r.method == "POST" and r.path.startswith("/channels/")]


def edits(table, message):
    requests = table.env.http_requests
    return [r for r in requests if r.method == "PATCH" and r.path.endswith(f"/{message.id}")]


def may_mention(request):
    return [
        int(user) for user in request.json.get("data", request.json)["allowed_mentions"]["users"]
    ]


def shown_now(table, message):
    return next(each for each in table.public() if each.id == message.id)


async def roll_mine(table, user, message):
    (custom_id,) = [
        c["custom_id"] for c in controls(message) if "lw:mine" in c.get("custom_id", "")
    ]
    return await user.click(message, custom_id=custom_id)
