"""Streamlit's own OpenID Connect sign-in. An `[auth]` section in its secrets switches it on."""

from pathlib import Path

import streamlit as st

from edufair_core.ui import session


def _required() -> bool:
    if st.secrets.load_if_toml_exists():
        return "auth" in st.secrets
    # Streamlit takes a file that it cannot parse for none, which would let everyone in.
    if any(Path(path).is_file() for path in st.get_option("secrets.files")):
        st.error("The server's secrets.toml cannot be read, so nobody is let in. Its log says why.")
        st.stop()
    return False


def _allowed() -> bool:
    """`allow` lists addresses, and domains like "@school.example". Without it, all are let in."""
    if (allow := st.secrets.get("edufair", {}).get("allow")) is None:
        return True
    address = str(st.user.get("email") or "").casefold()
    listed = {str(entry).casefold() for entry in ([allow] if isinstance(allow, str) else allow)}
    own = {address, f"@{address.rpartition('@')[2]}"}
    return "@" in address and st.user.get("email_verified") is not False and bool(own & listed)


def guard() -> None:
    """Called before any page runs. Unless the visitor may enter, the run ends here."""
    if not _required() or (st.user.is_logged_in and _allowed()):
        return
    st.title("EduFair")
    if st.user.is_logged_in:
        st.warning("Your account has no access. Ask whoever runs this server.")
        way_out()
    else:
        st.button("Sign in", type="primary", on_click=st.login)
    st.stop()


def way_out() -> None:
    if _required() and st.button("Sign out", type="tertiary"):
        session.forget()
        st.logout()
