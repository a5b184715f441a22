"""Who may enter, by the operator's secrets file. A file that leaves any doubt admits nobody."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from edufair_core.errors import quoted, suggestion

_PROVIDER = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_SWITCHES = ("allow_everyone", "trust_unconfirmed_email")
_SETTINGS = ("allow", *_SWITCHES)
# Other apps may share the file. With any of these names, it is meant to guard this one.
_SIGNS_OF_SIGN_IN = {"auth", "edufair", "cookie_secret", "server_metadata_url", *_SETTINGS}


class SetupError(Exception):
    """A mistake in the secrets file. The message names settings, and never their values."""


@dataclass(frozen=True)
class Admission:
    allow: frozenset[bytes]
    allow_everyone: bool = False
    trust_unconfirmed_email: bool = False

    def refusal(self, claims: Mapping[str, Any]) -> str | None:
        """Return why a signed-in visitor may not enter, or None if they may."""
        if self.allow_everyone:
            return None
        name, _, domain = (address := str(claims.get("email") or "")).rpartition("@")
        if not (name and domain):
            return "Your sign-in provider did not give your e-mail address."
        if not {_folded(address), _folded(f"@{domain}")} & self.allow:
            return "Your account has no access."
        verified = claims.get("email_verified")
        if verified is None and not self.trust_unconfirmed_email:
            return (
                "Your sign-in provider does not say whether your e-mail address is verified, and "
                "this server does not set trust_unconfirmed_email."
            )
        # Some providers send the claim as text.
        if verified is not None and str(verified).lower() != "true":
            return "Your sign-in provider has not verified your e-mail address."
        return None


def _folded(address: str) -> bytes:
    """Lower the case of A to Z only, since Unicode's rules would take "straße" for "strasse"."""
    return address.encode().lower()


def read_admission(secrets: Mapping[str, Any]) -> Admission | None:
    """Return the rules for entry, or None if the secrets have no sign-in settings."""
    if not _SIGNS_OF_SIGN_IN & {name.lower() for name in _names(secrets)}:
        return None
    provider, own = secrets.get("auth"), secrets.get("edufair", {})
    if not isinstance(provider, Mapping):
        raise SetupError("It has settings for signing in, but no [auth] section.")
    if absent := [name for name in _PROVIDER if not provider.get(name)]:
        raise SetupError(f"Its [auth] section lacks {quoted(absent)}.")
    if not isinstance(own, Mapping):
        raise SetupError("[edufair] must be a section.")
    elsewhere = set(_names({name: part for name, part in secrets.items() if name != "edufair"}))
    if misplaced := [name for name in _SETTINGS if name in elsewhere]:
        raise SetupError(f"{quoted(misplaced)} must be under the heading [edufair].")
    for name, value in own.items():
        if name not in _SETTINGS:
            raise SetupError(f'[edufair] has no setting "{name}". {suggestion(name, _SETTINGS)}')
        if name in _SWITCHES and not isinstance(value, bool):
            raise SetupError(f'"{name}" must be true or false, without quotes.')
    admission = Admission(**{**own, "allow": _addresses(own.get("allow", []))})
    if bool(admission.allow) == admission.allow_everyone:
        raise SetupError(
            'Under [edufair], either list addresses in "allow" or set allow_everyone = true.'
        )
    return admission


def _addresses(allow: object) -> frozenset[bytes]:
    entries = allow if isinstance(allow, list) else [allow]
    if not all(isinstance(entry, str) and entry.count("@") == 1 for entry in entries):
        raise SetupError('Each entry of "allow" must be an address or look like "@school.example".')
    return frozenset(_folded(str(entry).strip()) for entry in entries)


def _names(section: Mapping[str, Any]) -> Iterator[str]:
    for name, value in section.items():
        yield name
        if isinstance(value, Mapping):
            yield from _names(value)
