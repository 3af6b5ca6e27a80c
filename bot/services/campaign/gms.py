"""`/campaign gm`. It is no undo step, so that no former GM can take it back."""

from bot.services.core.consequences import Acted, Named
from bot.services.core.errors import AreYouSure
from bot.services.core.report import Line, Report
from bot.services.core.stored.limits import MAX_GMS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.errors import Refusal

# Counting a role's members would take a privileged intent.
ONLY_ROLES = (
    "That leaves only a role in charge, and I can't see who has it. If nobody does, the campaign "
    "has no GM until someone with Manage Server names one."
)


@use_case
def change_gms(
    work: UnitOfWork, user: int | None, role: int | None, *, remove: bool, only: bool
) -> WorkAnd[Report]:
    """Add or remove a GM, or with `only` hand the campaign over. Given nobody, list them."""
    people, changing = work.game.people, bool(user or role)
    if not changing and (remove or only):
        raise Refusal("Say whom you mean, with user or role.")
    if changing:
        if not work.caller.manages_server:
            work.require_gm("change its GMs (so can anyone with Manage Server)")
        if remove and only:
            raise Refusal("Choose either remove or only, not both.")
        gms = _with(() if only else people.gms, user, remove)
        roles = _with(() if only else people.gm_roles, role, remove)
        if not (gms or roles):
            raise Refusal("A campaign needs a GM. Add another before removing the last.")
        if not gms and work.caller.role_ids.isdisjoint(roles) and not work.caller.is_sure:
            raise AreYouSure(ONLY_ROLES, "Hand it over")
        if max(len(gms), len(roles)) > MAX_GMS:
            raise Refusal(f"A campaign has {MAX_GMS} GMs at most. Give a role the right instead.")
        importer = people.importer
        if importer is not None and importer not in gms:
            importer = user if user in gms else work.caller.user_id
        work = work.with_people(gms=gms, gm_roles=roles, importer=importer)
        deed = "is no longer a GM" if remove else "is now the only GM" if only else "is now a GM"
        work = work.plus(
            Acted(f"/campaign gm · the role {role} {deed}" if role else "/campaign gm")
        )
        work = work.plus(Named(user, deed)) if user else work
    line = Line("GM", "", users=work.game.people.gms, roles=work.game.people.gm_roles)
    return work, Report(work.table.name, [line], private=not changing)


def _with(ids: tuple[int, ...], one: int | None, remove: bool) -> tuple[int, ...]:
    if one is None:
        return ids
    if remove and one not in ids:
        raise Refusal("They are not a GM here. /campaign gm alone shows who is.")
    return tuple(other for other in ids if other != one) + (() if remove else (one,))
