"""Hands a message to a route's destination."""

import smtplib
import ssl
from collections.abc import Iterable
from email.message import EmailMessage

from pydantic import SecretStr

from audit_pipeline.alerts.formats import Json, for_email, for_slack, for_teams, for_webhook
from audit_pipeline.alerts.message import Message
from audit_pipeline.project.config.alerts import Alerts, Route, Smtp
from audit_pipeline.storage.http import unlogged
from audit_pipeline.wording import listed


class DeliveryError(Exception):
    """Its text never holds a webhook's address or a destination's answer. Either can be a secret."""

    def __init__(self, cause: str, reached: Iterable[str] = ()) -> None:
        super().__init__(cause)
        self.reached = frozenset(reached)
        """The recipients whose mail the server took, while it refused the others'."""


def send(message: Message, route: Route, settings: Alerts) -> None:
    seconds = settings.timeout.total_seconds()
    for url, shape in ((route.slack, for_slack), (route.teams, for_teams), (route.webhook, for_webhook)):
        if url:
            _post(url, shape(message), seconds)
    if route.email and settings.smtp:
        _mail(for_email(message, settings.smtp.sender, route.email), route.email, settings.smtp, seconds)


def _post(url: SecretStr, body: Json, seconds: float) -> None:
    import httpx  # slow to import, and most audits send nothing

    try:
        with unlogged(), httpx.stream("POST", url.get_secret_value(), json=body, timeout=seconds) as answer:
            if not answer.is_success:
                raise DeliveryError(f"the destination answered HTTP {answer.status_code}")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise DeliveryError(f"the destination could not be reached ({type(error).__name__})") from None


def _mail(email: EmailMessage, recipients: tuple[str, ...], smtp: Smtp, seconds: float) -> None:
    try:
        with _connect(smtp, seconds) as server:
            if smtp.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if smtp.username:
                server.login(smtp.username, smtp.password.get_secret_value())
            refused = server.send_message(email, to_addrs=recipients)
    except smtplib.SMTPRecipientsRefused as error:
        # After a 421 the server hangs up, and those that it had accepted get nothing either.
        raise DeliveryError(_refusals(smtp, error.recipients)) from None
    except smtplib.SMTPResponseException as error:
        raise DeliveryError(f"{smtp.host} answered SMTP {error.smtp_code}") from None
    except (OSError, UnicodeError) as error:
        raise DeliveryError(f"{smtp.host} did not take the email ({type(error).__name__})") from None
    if refused:
        raise DeliveryError(_refusals(smtp, refused), reached=set(recipients) - refused.keys())


def _refusals(smtp: Smtp, refused: dict[str, tuple[int, bytes]]) -> str:
    recipients = listed(f"{address} (SMTP {code})" for address, (code, _) in refused.items())
    return f"{smtp.host} refused {recipients}"


def _connect(smtp: Smtp, seconds: float) -> smtplib.SMTP:
    if smtp.security == "tls":
        return smtplib.SMTP_SSL(smtp.host, smtp.port, timeout=seconds, context=ssl.create_default_context())
    return smtplib.SMTP(smtp.host, smtp.port, timeout=seconds)
