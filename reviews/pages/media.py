"""A pair's images and audio. An address names a place on the reviewer's page, and nothing about a file."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from core.errors import NotFound, Throttled
from core.media import Media, media_in
from core.site import client_address
from core.text import Addresses
from evaluations.media.serving import media_response
from reviews.reviewing import voting
from reviews.reviewing.access import check_token, load_access
from reviews.reviewing.blind import BlindPair
from reviews.reviewing.round_contents import load_contents

PARTS = ("input", "reference", "a", "b")


class PartAddresses(Addresses):
    """For one of a pair's `PARTS`."""

    def __init__(self, token: str, pair: BlindPair, part: str) -> None:
        self._place = token, pair.position, part
        self._part = part
        self._numbers = {media: n for n, media in enumerate(media_in(getattr(pair, part)), 1)}

    def of(self, media: Media) -> str:
        return reverse("reviews:media", args=[*self._place, self._numbers[media]])

    def label(self, media: Media) -> str:
        parts = {"input": _("Input"), "reference": _("Reference"), "a": _("Answer A"), "b": _("Answer B")}
        kinds = {"image": _("image"), "audio": _("audio")}
        number = f" {self._numbers[media]}" if len(self._numbers) > 1 else ""
        return f"{parts[self._part]}: {kinds[media.kind]}{number}"


@require_safe
def pair_media(request: HttpRequest, token: str, position: str, part: str, number: str) -> HttpResponseBase:
    address = client_address(request)
    try:
        found = media_in(getattr(_pair_on_show(token, address, int(position)), part))
        if int(number) > len(found):
            raise NotFound
        round = load_contents(load_access(check_token(token, address)).round_id).round
        return media_response(request, round.study_id, found[int(number) - 1], blind=True)
    except NotFound:
        return HttpResponse(status=404)
    except Throttled as error:
        return HttpResponse(status=429, headers={"Retry-After": str(error.retry_after_seconds)})


def _pair_on_show(token: str, address: str, position: int) -> BlindPair:
    """Only a pair that the link would show now, so its media stops working when the link does."""
    pair = voting.revisit(token=token, address=address, position=position).pair
    if pair and pair.position == position:
        return pair
    raise NotFound
