from django.urls import path, re_path

from reviews.pages import media, reminders, views

app_name = "reviews"

_NUMBER = "[1-9][0-9]{0,8}"
_PART = "|".join(media.PARTS)

urlpatterns = [
    re_path(
        rf"^r/(?P<token>[^/]+)/(?P<position>{_NUMBER})/(?P<part>{_PART})/(?P<number>{_NUMBER})\Z",
        media.pair_media,
        name="media",
    ),
    # Any other tail is taken for a token, so that a mangled link gets the page that says so.
    path("r/<path:token>", views.link, name="link"),
    path("reminders/<path:token>", reminders.reminders, name="reminders"),
]
