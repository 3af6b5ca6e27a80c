"""`/campaign gm`: lists, adds and removes a campaign's GMs.

A change of GMs is not an undo step, so that a former GM can't take it back.
"""

from bot.services.core.consequences import Acted, Named
from bot.services.core.errors import AreYouSure
from bot.services.core.report import Line, Report
from bot.services.core.stored.limits import MAX_GMS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.errors import Refusal

# The bot can't check that anyone has the role. Listing a role's members needs a privileged intent
# from Discord, which the bot doesn't ask for.
ONLY_ROLES = (
    "That leaves only a role in charge, and I can't see who has it. If nobody does, the campaign "
    "has no GM until someone with Manage Server names one."
)


@use_case
def change_gms(
    work: UnitOfWork, user: int | None, role: int | None, *, remove: bool, only: bool
) -> WorkAnd[Report]:
    """Add or remove a GM, or with `only` replace all the GMs. With no user or role, list them."""
    is_change = bool(user or role)
    if is_change:
        work = _set_gms(work, user, role, remove=remove, only=only)
        work = _log_change(work, user, role, remove=remove, only=only)
    elif remove or only:
        raise Refusal("Say whom you mean, with user or role.")
    line = Line("GM", "", users=work.game.people.gms, roles=work.game.people.gm_roles)
    return work, Report(work.table.name, [line], private=not is_change)


def _set_gms(
    work: UnitOfWork, user: int | None, role: int | None, *, remove: bool, only: bool
) -> UnitOfWork:
    if not work.caller.manages_server:
        work.require_gm("change its GMs (so can anyone with Manage Server)")
    if remove and only:
        raise Refusal("Choose either remove or only, not both.")
    people = work.game.people
    gms = _add_or_remove(() if only else people.gms, user, remove)
    roles = _add_or_remove(() if only else people.gm_roles, role, remove)
    if not (gms or roles):
        raise Refusal("A campaign needs a GM. Add another before removing the last.")
    if not gms and work.caller.role_ids.isdisjoint(roles) and not work.caller.is_sure:
        raise AreYouSure(ONLY_ROLES, "Hand it over")
    if max(len(gms), len(roles)) > MAX_GMS:
        raise Refusal(f"A campaign has {MAX_GMS} GMs at most. Give a role the right instead.")
    # Only the importer can confirm an import. If they stop being a GM, someone else must take over.
    importer = people.importer
    if importer is not None and importer not in gms:
        importer = user if user in gms else work.caller.user_id
    return work.with_people(gms=gms, gm_roles=roles, importer=importer)


def _log_change(
    work: UnitOfWork, user: int | None, role: int | None, *, remove: bool, only: bool
) -> UnitOfWork:
    change = "is no longer a GM" if remove else "is now the only GM" if only else "is now a GM"
    work = work.plus(Acted(f"/campaign gm · the role {role} {change}" if role else "/campaign gm"))
    return work.plus(Named(user, change)) if user else work


def _add_or_remove(ids: tuple[int, ...], one: int | None, remove: bool) -> tuple[int, ...]:
    if one is None:
        return ids
    if remove and one not in ids:
        raise Refusal("They are not a GM here. /campaign gm alone shows who is.")
    return tuple(other for other in ids if other != one) + (() if remove else (one,))
