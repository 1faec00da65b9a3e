"""Who is the owner: whoever gave ARENA_PASSWORD, or with none set, anyone on a private loopback arena."""

import streamlit as st

from arena.service.access import is_loopback
from arena.service.sessions import SESSION_HEADER, WRONG_PASSWORD, end_session, is_signed_in
from arena.settings import Settings
from dashboard.markup import Markup, notice, write

# A form of the browser's own, as Streamlit's cannot be answered with a cookie.
SIGN_IN = Markup(
    '<form class="sign-in" method="post" action="./sign-in"><label>Password'
    '<input type="password" name="password" autocomplete="current-password"></label><button>Sign in</button></form>'
)


def is_owner(settings: Settings) -> bool:
    if settings.arena_password is None:
        # The host is checked again here, as `.env` may have lost its password since the service started.
        return not settings.arena_public and is_loopback(settings.arena_host)
    return is_signed_in(settings, st.context.headers.get(SESSION_HEADER, ""))


def ask_for_password(settings: Settings) -> None:
    st.title("Sign in", anchor=False)
    if settings.arena_password is None:
        notice("This page is the owner's, and others can reach this arena. Set ARENA_PASSWORD to be able to sign in.")
        return
    write(SIGN_IN)
    if WRONG_PASSWORD in st.query_params:
        notice("That is not the password. It is the arena's ARENA_PASSWORD setting.", "bad")


def sign_out(settings: Settings) -> None:
    end_session(settings, st.context.headers.get(SESSION_HEADER, ""))
